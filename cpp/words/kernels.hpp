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

// Writes the Dice coefficient of the 128-bit set `bits` with each of `others`, whose sizes are
// given.
template <Isa>
void shared_bits(const uint64_t* bits, const uint64_t* others, const float* sizes, int count,
                 float* dice);

// The kernels below work on whole rows of grids (grid.hpp): `count` is a multiple of kLanes.

// Writes how much likelier than chance two unknown tokens are to be linked, from their likeness.
template <Isa>
void associate_spellings(const float* likeness, int count, float* association);

// Blends one source term's expected links into the association that it backs off to.
struct Evidence {
  const float* links;
  float trust, scale;            // The source term's; see Term.
  const float *trusts, *scales;  // The target terms'.
};
template <Isa>
void associate_links(const Evidence& evidence, int count, float* association);

// Divides the values by their sum plus `more`.
template <Isa>
void normalise_row(float* values, int count, float more);

// Lists the places of the values above `least`, and gives their number.
template <Isa>
int places_above(const float* values, int count, float least, int* places);

// `rows` and `columns` are multiples of kLanes, and the strides of `to` and `from`.
template <Isa>
void transpose(const float* from, int rows, int columns, float* to);

// output = input x weights + output, cut off below at zero. `rows` is a multiple of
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
};

template <Isa>
void multiply(const Product& product);

// Writes the product of each row of `input`, [rows][depth], with `weights`.
template <Isa>
void weigh(const float* input, const float* weights, int rows, int depth, float* sums);

}  // namespace interlign::words
