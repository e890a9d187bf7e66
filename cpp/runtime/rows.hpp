// Builds a sparse matrix row by row on several threads.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign {

// fill(row, out, worker) appends one row's entries to out.indices and out.values.
template <class T, class Fill>
Csr<T> build_rows(Context& context, int64_t rows, int64_t cols, int64_t tile, Fill&& fill) {
  std::vector<Csr<T>> parts((rows + tile - 1) / tile);
  context.parallel_tiles(rows, tile, [&](int64_t begin, int64_t end, int worker) {
    Csr<T> part;
    for (int64_t row = begin; row < end; ++row) {
      fill(row, part, worker);
      part.offsets.push_back(static_cast<int64_t>(part.indices.size()));
    }
    parts[begin / tile] = std::move(part);
  });

  Csr<T> whole;
  whole.cols = cols;
  size_t entries = 0;
  for (const auto& part : parts) entries += part.indices.size();
  whole.indices.reserve(entries);
  whole.values.reserve(entries);
  for (auto& part : parts) {
    const int64_t base = whole.offsets.back();
    for (size_t i = 1; i < part.offsets.size(); ++i)
      whole.offsets.push_back(base + part.offsets[i]);
    whole.indices.insert(whole.indices.end(), part.indices.begin(), part.indices.end());
    whole.values.insert(whole.values.end(), part.values.begin(), part.values.end());
    part = {};
  }
  return whole;
}

// Scratch space for each worker, made on first use and kept off the other workers' cache lines.
template <class T>
class PerWorker {
 public:
  template <class Make>
  PerWorker(const Context& context, Make make) : make_(make), slots_(context.threads()) {}

  T& operator[](int worker) {
    auto& slot = slots_[worker].value;
    if (!slot) slot.emplace(make_());
    return *slot;
  }

 private:
  struct alignas(128) Slot {
    std::optional<T> value;
  };
  std::function<T()> make_;
  std::vector<Slot> slots_;
};

}  // namespace interlign
