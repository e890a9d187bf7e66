// The passes that a search makes over all documents. They use integers only, so every instruction
// set gives the same result.
#pragma once

#include <cstdint>

#include "runtime/isa.hpp"

namespace interlign::search {

// Documents stand in blocks. A bitmap gives a block 64 bytes: bit k of byte j is document 64 k + j.
constexpr int kBlock = 512, kBlockBytes = kBlock / 8;

// A peak is the best score of the documents of a block that stand kPeaks apart.
constexpr int kPeaks = 32;

// Terms given as bitmaps. The weights sum to at most 255, and count `unit` each.
struct BitmapTerms {
  const uint8_t* const* bitmaps;
  const uint8_t* weights;
  int count;
  uint16_t unit;
};

constexpr int kScaleBits = 16;

template <Isa>
struct Kernels {
  // Sets each sum to the weight of the terms that its document has.
  static void start_sums(BitmapTerms terms, int64_t first_block, int64_t blocks, uint16_t* sums);

  // A score is a sum times its scale, without the low kScaleBits.
  static void find_peaks(const uint16_t* sums, const uint16_t* scales, int64_t blocks,
                         uint16_t* peaks);

  // Nearly the highest value that `wanted` of the peaks reach, or `floor` if that is higher.
  // `scratch` has room for the peaks.
  static uint16_t raise_floor(const uint16_t* peaks, int64_t blocks, int64_t wanted, uint16_t floor,
                              uint16_t* scratch);

  // Writes where the peaks that reach the floor are, and returns their number.
  static int64_t select_peaks(const uint16_t* peaks, int64_t blocks, uint16_t floor,
                              int32_t* places);
};

}  // namespace interlign::search
