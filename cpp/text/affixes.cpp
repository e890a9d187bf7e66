#include "text/affixes.hpp"

#include <algorithm>

#include "text/string_table.hpp"

namespace interlign {

int64_t common_end(std::span<const int32_t> a, std::span<const int32_t> b, bool from_end) {
  if (from_end) return std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

std::vector<int64_t> shared_ends(Context& context, ListsView texts, std::span<const int64_t> rows,
                                 bool from_end, int64_t company, int64_t shortest) {
  const auto at = [&](std::span<const int32_t> text, int64_t i) {
    return text[from_end ? std::ssize(text) - 1 - i : i];
  };
  struct Entry {
    uint64_t hash;  // Of the first `shortest` ids, which settles nearly every comparison.
    int64_t place;
    std::span<const int32_t> text;
  };
  const auto common = [&](const Entry& a, const Entry& b) {
    return a.hash == b.hash ? common_end(a.text, b.text, from_end) : 0;
  };

  std::vector<Entry> entries;
  for (int64_t place = 0; place < std::ssize(rows); ++place) {
    Entry entry{0, place, texts[rows[place]]};
    if (std::ssize(entry.text) < shortest) continue;
    for (int64_t i = 0; i < shortest; ++i) entry.hash = mix(entry.hash + at(entry.text, i) + 1);
    entries.push_back(entry);
  }
  context.poll();
  std::sort(entries.begin(), entries.end(), [&](const Entry& a, const Entry& b) {
    if (a.hash != b.hash) return a.hash < b.hash;
    const int64_t length = common(a, b);
    if (length == std::ssize(a.text) || length == std::ssize(b.text)) {
      return a.text.size() < b.text.size();
    }
    return at(a.text, length) < at(b.text, length);
  });

  // In sorted order, what the first and the last of a window share, all between them share.
  std::vector<int64_t> lengths(rows.size());
  for (int64_t first = 0; first + company < std::ssize(entries); ++first) {
    const int64_t length = common(entries[first], entries[first + company]);
    if (length < shortest) continue;
    for (const Entry& entry : std::span(entries).subspan(first, company + 1)) {
      lengths[entry.place] = std::max(lengths[entry.place], length);
    }
  }
  return lengths;
}

}  // namespace interlign
