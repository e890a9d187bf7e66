// Sorting by a small integer key, which is also how a sparse matrix is transposed.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace interlign {

// For each key, the items that have it, in their order.
template <class Item>
struct Groups {
  std::vector<int64_t> offsets;
  std::vector<Item> items;

  // each(take) calls take(key, item) for all items, with keys below `keys`. It runs twice.
  template <class Each>
  Groups(int64_t keys, const Each& each) : offsets(keys + 2) {
    each([&](int32_t key, const Item&) { ++offsets[key + 2]; });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    items.resize(offsets.back());
    each([&](int32_t key, const Item& item) { items[offsets[key + 1]++] = item; });
    offsets.pop_back();
  }

  std::span<const Item> operator[](int64_t key) const {
    return std::span(items).subspan(offsets[key], offsets[key + 1] - offsets[key]);
  }
};

}  // namespace interlign
