// The word aligner's vector code.
#pragma once

#include <cstdint>

#include "runtime/isa.hpp"

namespace interlign::words {

inline constexpr int kLanes = 16;

// An HMM jumps by -kReach to kReach words, or else "far": to any word alike.
inline constexpr int kReach = 7;
inline constexpr int kFar = 2 * kReach + 1;
inline constexpr int kJumps = kFar + 1;

// One direction of a sentence pair. A step emits a token of one sentence; a state is a token of the
// other. Both count a start and an end mark. Arrays over states have `stride` floats a row, a
// multiple of kLanes, and may be read kLanes floats beyond either end.
struct Trellis {
  int steps;
  int states;
  int stride;
  const float* emission;    // [step][state], zero past `states`
  const float* null;        // [step]: the weight of emitting from no word, and staying put
  const float* jumps_from;  // [jump][state]
  const float* jumps_into;  // [step][jump]; multiplies jumps_from
  float* scratch;           // (steps + 3) * stride + steps + 4 * kLanes floats
  float* posterior;         // [step][state]
  float* counts_from;       // Expected jumps, laid out as their weights. Null to skip both.
  float* counts_into;
};

template <Isa>
void forward_backward(const Trellis& trellis);

// A row of a PairTable: a column is in one of two slots.
struct Slot {
  int32_t column;
  float value;
};
struct SlotRow {
  const Slot* slots;
  uint32_t mask;
};

// Writes row[columns[k]], or 0. `hashes` holds second_hash() of each column.
template <Isa>
void look_up(SlotRow row, const int32_t* columns, const uint32_t* hashes, int count, float* values);

// Writes the Dice coefficient of the 128-bit set `bits` with each of `others`.
template <Isa>
void shared_bits(const uint64_t* bits, const uint64_t* others, int count, float* dice);

// output = input x weights + output, cut off below at zero if `rectify`. `rows` is a multiple of
// kRowBlock and `width` of kColumnBlock.
inline constexpr int kRowBlock = 6;
inline constexpr int kColumnBlock = 32;
struct Product {
  const float* input;    // [rows][depth]
  const float* weights;  // [depth][width]
  float* output;         // [rows][width]
  int rows;
  int depth;
  int width;
  bool rectify;
};

template <Isa>
void multiply(const Product& product);

// Writes the product of each row of `input`, [rows][depth], with `weights`.
template <Isa>
void weigh(const float* input, const float* weights, int rows, int depth, float* sums);

}  // namespace interlign::words
