#include "documents/literals.hpp"

#include <array>
#include <bit>

#include "runtime/rows.hpp"
#include "text/string_table.hpp"

namespace interlign {
namespace {

constexpr int64_t kTile = 2048;

// The bit-parallel LCS of Crochemore et al. (2001): a zero in `rest` is a step up in its length.
void compare_kind(std::span<const int32_t> source, std::span<const int32_t> target, int kind,
                  uint8_t* counts) {
  std::array<int32_t, kMostLiterals + 1> own;
  int size = 0, others = 0;
  for (const int32_t code : source) {
    own[size] = code;
    size += code % kLiteralKinds == kind && size < kMostLiterals;
  }
  uint32_t rest = ~0u, taken = 0;
  for (const int32_t code : target) {
    if (code % kLiteralKinds != kind) continue;
    ++others;
    uint32_t equal = 0;
    for (int k = 0; k < size; ++k) equal |= uint32_t{own[k] == code} << k;
    rest = (rest + (rest & equal)) | (rest & ~equal);
    const uint32_t free = equal & ~taken;
    taken |= free & (0 - free);
  }
  for (const int count : {size, others, std::popcount(taken), std::popcount(~rest)}) {
    *counts++ = static_cast<uint8_t>(count);
  }
}

}  // namespace

Csr<char> find_literals(Context& context, ListsView texts, std::span<const int32_t> rows,
                        std::span<const int32_t> codes) {
  return build_rows<char>(context, std::ssize(rows), 0, kTile,
                          [&](int64_t row, Csr<char>& out, int) {
                            int found[kLiteralKinds] = {};
                            for (const int32_t word : texts[rows[row]]) {
                              const int32_t code = codes[word];
                              if (code >= 0 && found[code % kLiteralKinds]++ < kMostLiterals) {
                                out.indices.push_back(code);
                              }
                            }
                          });
}

uint64_t hash_literals(std::span<const int32_t> codes) {
  uint64_t numbers = 0, names = 0;
  for (const int32_t code : codes) {
    if (code % kLiteralKinds == 0) {
      numbers = mix(numbers + code + 1);
    } else {
      names += mix(code);
    }
  }
  return mix(numbers) + names;
}

void compare_literals(Context& context, ListsView source, ListsView target,
                      std::span<const int32_t> rows, std::span<const int32_t> cols,
                      MatrixView<uint8_t> counts) {
  context.parallel_tiles(std::ssize(rows), kTile, [&](int64_t begin, int64_t end, int) {
    for (int64_t k = begin; k < end; ++k) {
      for (int kind = 0; kind < kLiteralKinds; ++kind) {
        compare_kind(source[rows[k]], target[cols[k]], kind, counts.row(k) + kind * kLiteralCounts);
      }
    }
  });
}

}  // namespace interlign
