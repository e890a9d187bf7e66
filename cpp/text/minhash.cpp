#include "text/minhash.hpp"

#include <algorithm>
#include <array>

#include "text/string_table.hpp"

namespace interlign {

void minhash(Context& context, ListsView texts, std::span<const int32_t> rows,
             MatrixView<uint8_t> signatures) {
  context.parallel_tiles(std::ssize(rows), 256, [&](int64_t begin, int64_t end, int) {
    for (int64_t row = begin; row < end; ++row) {
      std::array<uint64_t, kMinHashBins> least;
      least.fill(UINT64_MAX);
      for (const int32_t id : texts[rows[row]]) {
        const uint64_t hash = mix(uint64_t(id) + 1);
        least[hash % kMinHashBins] = std::min(least[hash % kMinHashBins], hash);
      }
      std::ranges::transform(least, signatures.row(row), [](uint64_t hash) {
        return static_cast<uint8_t>(hash == UINT64_MAX ? 0 : 1 + hash / kMinHashBins % 255);
      });
    }
  });
}

}  // namespace interlign
