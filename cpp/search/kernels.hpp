// The passes that a search makes over all documents. They use integers only, so every instruction
// set gives the same result.
#pragma once

#include <cstdint>

#include "runtime/isa.hpp"

namespace interlign::search {

// Documents stand in blocks. A bitmap gives a block 64 bytes: bit k of byte j is document 64 k + j.
constexpr int kBlock = 512, kBlockBytes = kBlock / 8;

// A group is the documents of a block that stand kGroups apart. Their maximum bounds them all.
constexpr int kGroups = 32;

// Terms given as bitmaps. The weights sum to at most 255, and count `unit` each.
struct BitmapTerms {
  const uint8_t* const* bitmaps;
  const uint8_t* weights;
  int count;
  uint16_t unit;
};

constexpr int kScaleBits = 16;

template <Isa>
struct ScanKernels {
  // Sets each sum to the weight of the terms that its document has.
  static void add_bitmap_terms(BitmapTerms terms, int64_t first_block, int64_t blocks,
                               uint16_t* sums);

  // A score is a sum times its scale, without the low kScaleBits.
  static void group_maxima(const uint16_t* sums, const uint16_t* scales, int64_t blocks,
                           uint16_t* maxima);

  // Nearly the highest value that `wanted` of the maxima reach, or `threshold` if that is higher.
  // `scratch` has room for the maxima.
  static uint16_t raise_threshold(const uint16_t* maxima, int64_t blocks, int64_t wanted,
                                  uint16_t threshold, uint16_t* scratch);

  // Writes the groups whose maxima reach the threshold, and returns their number.
  static int64_t select_groups(const uint16_t* maxima, int64_t blocks, uint16_t threshold,
                               int32_t* positions);
};

}  // namespace interlign::search
