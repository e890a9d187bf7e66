#include "search/kernels.hpp"

#include "runtime/pack.hpp"

namespace interlign::search {
namespace {

// Reading a bitmap far enough ahead hides the wait for it.
constexpr int kPrefetchBytes = 4 * kBlockBytes;

inline uint16_t higher(uint16_t a, uint16_t b) { return a > b ? a : b; }

using Bytes = Pack<uint8_t>;

// Adds the weight in the lanes where `bits` has `bit` set.
inline Bytes add_where(Bytes total, Bytes bits, Bytes bit, Bytes weight) {
#if defined(__GNUC__) && defined(__AVX512BW__)
  const __mmask64 set = _mm512_test_epi8_mask(__m512i(bits), __m512i(bit));
  return Bytes(_mm512_mask_add_epi8(__m512i(total), set, __m512i(total), __m512i(weight)));
#else
  return Bytes(total + ((bits & bit) == bit ? weight : Bytes{}));
#endif
}

inline void add_bitmaps(BitmapTerms terms, int64_t offset, uint8_t* totals) {
  for (int j = 0; j < kBlockBytes; j += kLanes<uint8_t>) {
    Bytes planes[8] = {};
    for (int k = 0; k < terms.count; ++k) {
      prefetch_ahead(terms.bitmaps[k] + offset, kPrefetchBytes);
      const Bytes bits = load(terms.bitmaps[k] + offset + j), weight = broadcast(terms.weights[k]);
      INTERLIGN_UNROLL
      for (int plane = 0; plane < 8; ++plane) {
        planes[plane] = add_where(planes[plane], bits, broadcast<uint8_t>(1 << plane), weight);
      }
    }
    INTERLIGN_UNROLL
    for (int plane = 0; plane < 8; ++plane) store(totals + plane * kBlockBytes + j, planes[plane]);
  }
}

}  // namespace

template <Isa isa>
void ScanKernels<isa>::add_bitmap_terms(BitmapTerms terms, int64_t first_block, int64_t blocks,
                                        uint16_t* sums) {
  for (int64_t block = 0; block < blocks; ++block, sums += kBlock) {
    alignas(64) uint8_t totals[kBlock];
    add_bitmaps(terms, (first_block + block) * kBlockBytes, totals);
    for (int j = 0; j < kBlock; ++j) sums[j] = static_cast<uint16_t>(totals[j] * terms.unit);
  }
}

template <Isa isa>
void ScanKernels<isa>::group_maxima(const uint16_t* sums, const uint16_t* scales, int64_t blocks,
                                    uint16_t* __restrict maxima) {
  for (int64_t block = 0; block < blocks; ++block, sums += kBlock, scales += kBlock) {
    for (int j = 0; j < kGroups; ++j) {
      uint16_t best = 0;
      INTERLIGN_UNROLL
      for (int row = 0; row < kBlock / kGroups; ++row) {
        const uint32_t product = uint32_t{sums[row * kGroups + j]} * scales[row * kGroups + j];
        best = higher(best, static_cast<uint16_t>(product >> kScaleBits));
      }
      maxima[block * kGroups + j] = best;
    }
  }
}

template <Isa isa>
uint16_t ScanKernels<isa>::raise_threshold(const uint16_t* maxima, int64_t blocks, int64_t wanted,
                                           uint16_t threshold, uint16_t* __restrict scratch) {
  // The highest of several blocks' peaks are still so many that few of the best share one.
  const int64_t kept = blocks < wanted / 4 + 1 ? blocks : wanted / 4 + 1;
  for (int64_t k = 0; k < kept * kGroups; ++k) scratch[k] = 0;
  for (int64_t block = 0; block < blocks; block += kept) {
    const int64_t count = (blocks - block < kept ? blocks - block : kept) * kGroups;
    for (int64_t k = 0; k < count; ++k)
      scratch[k] = higher(scratch[k], maxima[block * kGroups + k]);
  }
  uint16_t found = 0;
  for (int bit = 15; bit >= 0; --bit) {
    const uint16_t trial = static_cast<uint16_t>(found | 1 << bit);
    uint16_t count = 0;
    for (int64_t k = 0; k < kept * kGroups; ++k) count += scratch[k] >= trial;
    if (count >= wanted) found = trial;
  }
  return higher(found, threshold);
}

template <Isa isa>
int64_t ScanKernels<isa>::select_groups(const uint16_t* maxima, int64_t blocks, uint16_t threshold,
                                        int32_t* positions) {
  int64_t count = 0;
  for (int32_t first = 0; first < blocks * kGroups; first += kGroups) {
    uint16_t highest = 0;
    for (int j = 0; j < kGroups; ++j) highest = higher(highest, maxima[first + j]);
    if (highest < threshold) continue;
    for (int j = 0; j < kGroups; ++j) {
      positions[count] = first + j;
      count += maxima[first + j] >= threshold;
    }
  }
  return count;
}

template struct ScanKernels<Isa::INTERLIGN_ISA>;

}  // namespace interlign::search
