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
struct LinkCounts {
  const float* links;
  float interpolation, scale;            // The source term's; see Term.
  const float *interpolations, *scales;  // The target terms'.
};
template <Isa>
void associate_links(const LinkCounts& evidence, int count, float* association);

// Divides the values by their sum plus `more`.
template <Isa>
void normalise_row(float* values, int count, float more);

// Lists the places of the values above `least`, and gives their number.
template <Isa>
int places_above(const float* values, int count, float least, int* places);

// `rows` and `columns` are multiples of kLanes, and the strides of `to` and `from`.
template <Isa>
void transpose(const float* from, int rows, int columns, float* to);

}  // namespace interlign::words
