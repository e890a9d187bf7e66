#include "words/kernels.hpp"

#if defined(__GNUC__) && !defined(__clang__)
// GCC 12 warns about the undefined vectors inside its own AVX-512 intrinsics.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include <Eigen/Core>
#include <bit>
#include <cstring>

namespace interlign::words {
namespace {

constexpr int kRegister = Eigen::internal::packet_traits<float>::size;

// Association rises with the square of the likeness of two spellings beyond what chance gives.
constexpr float kChanceLikeness = 0.3f;
constexpr float kCognate = 1500;
// A count this small may be only the pair's own earlier guess, so it is halved.
constexpr float kDiscount = 0.15f;

using Lanes = Eigen::Array<float, kLanes, 1>;

Eigen::Map<const Lanes> load(const float* values) { return Eigen::Map<const Lanes>(values); }
Eigen::Map<Lanes> at(float* values) { return Eigen::Map<Lanes>(values); }

int count_bits(uint64_t bits) {
#ifdef __GNUC__
  return __builtin_popcountll(bits);
#else
  return std::popcount(bits);
#endif
}

// Keeps the mass of a state that only null steps reach from decaying into slow denormal numbers.
constexpr float kLeastMass = 1e-18f;

// Fills `mass` (in each state after each step, summing to 1) and `scales` (the factors that made it
// so), and leaves in `posterior` the part of the mass that came by a link.
void forward(const Trellis& t, float* mass, float* scales, float* guarded) {
  const int stride = t.stride;
  const float* from_far = t.jumps_from + kFar * stride;
  mass[0] = guarded[0] = 1;
  float far_mass = from_far[0];
  for (int step = 1; step < t.steps; ++step) {
    const float* into = t.jumps_into + step * kJumps;
    float* linked = t.posterior + step * stride;
    float* now = mass + step * stride;
    const float far = far_mass * into[kFar] / static_cast<float>(t.states);
    Lanes total = Lanes::Zero();
    for (int s = 0; s < stride; s += kLanes) {
      Lanes reached = Lanes::Constant(far);
      for (int jump = 0; jump < kFar; ++jump) {
        const int origin = s - (jump - kReach);
        reached +=
            into[jump] * (load(guarded + origin) * load(t.jumps_from + jump * stride + origin));
      }
      at(linked + s) = reached * load(t.emission + step * stride + s);
      at(now + s) = load(linked + s) + t.null[step] * load(guarded + s);
      total += load(now + s);
    }
    scales[step] = 1 / total.sum();
    Lanes leaving = Lanes::Zero();
    for (int s = 0; s < stride; s += kLanes) {
      at(guarded + s) = load(now + s) * scales[step] + kLeastMass;
      at(now + s) = load(guarded + s);
      leaving += load(guarded + s) * load(from_far + s);
    }
    far_mass = leaving.sum();
  }
}

template <bool kCount>
void backward(const Trellis& t, const float* mass, const float* scales, float* beta, float* ahead) {
  const int stride = t.stride;
  for (int s = 0; s < stride; s += kLanes) at(beta + s).setOnes();
  for (int step = t.steps - 1; step > 0; --step) {
    const float* into = t.jumps_into + step * kJumps;
    Lanes total = Lanes::Zero();
    for (int s = 0; s < stride; s += kLanes) {
      const Lanes scaled = load(beta + s) * scales[step];
      at(t.posterior + step * stride + s) *= scaled;
      at(ahead + s) = scaled * load(t.emission + step * stride + s);
      at(beta + s) = scaled * t.null[step];
      total += load(ahead + s);
    }
    const float far = total.sum() / static_cast<float>(t.states);
    Lanes taken[kJumps];
    if constexpr (kCount) {
      for (Lanes& lanes : taken) lanes.setZero();
    }
    for (int s = 0; s < stride; s += kLanes) {
      Lanes onward = load(beta + s);
      const auto take = [&](int jump, const Lanes& arrival) {
        const Lanes path = into[jump] * (load(t.jumps_from + jump * stride + s) * arrival);
        onward += path;
        if constexpr (kCount) {
          const Lanes expected = path * load(mass + (step - 1) * stride + s);
          at(t.counts_from + jump * stride + s) += expected;
          taken[jump] += expected;
        }
      };
      for (int jump = 0; jump < kFar; ++jump) take(jump, load(ahead + s + jump - kReach));
      take(kFar, Lanes::Constant(far));
      at(beta + s) = onward;
    }
    if constexpr (kCount) {
      for (int jump = 0; jump < kJumps; ++jump)
        t.counts_into[step * kJumps + jump] = taken[jump].sum();
    }
  }
}

}  // namespace

template <>
void forward_backward<Isa::INTERLIGN_ISA>(const Trellis& t) {
  // Two rows with zeros on either side, so that shifted loads need no test for the ends.
  float* before = t.scratch + kLanes;
  float* ahead = before + t.stride + kLanes;
  float* beta = ahead + t.stride + kLanes;
  float* mass = beta + t.stride;
  float* scales = mass + t.steps * t.stride;
  std::memset(t.scratch, 0, (mass + t.stride - t.scratch) * sizeof(float));
  std::memset(t.posterior, 0, t.stride * sizeof(float));
  forward(t, mass, scales, before);
  if (t.counts_from) {
    std::memset(t.counts_from, 0, kJumps * t.stride * sizeof(float));
    backward<true>(t, mass, scales, beta, ahead);
  } else {
    backward<false>(t, mass, scales, beta, ahead);
  }
  t.posterior[0] = 1;
}

template <>
void shared_bits<Isa::INTERLIGN_ISA>(const uint64_t* bits, const uint64_t* others,
                                     const float* sizes, int count, float* dice) {
  const auto own = static_cast<float>(count_bits(bits[0]) + count_bits(bits[1]));
  for (int k = 0; k < count; ++k) {
    const int shared =
        count_bits(bits[0] & others[2 * k]) + count_bits(bits[1] & others[2 * k + 1]);
    dice[k] = static_cast<float>(2 * shared) / (own + sizes[k]);
  }
}

template <>
void associate_spellings<Isa::INTERLIGN_ISA>(const float* likeness, int count, float* association) {
  for (int k = 0; k < count; k += kLanes) {
    at(association + k) = 1 + kCognate * (load(likeness + k) - kChanceLikeness).max(0.0f).square();
  }
}

template <>
void associate_links<Isa::INTERLIGN_ISA>(const LinkCounts& e, int count, float* association) {
  for (int k = 0; k < count; k += kLanes) {
    const Lanes links = load(e.links + k).square() / (load(e.links + k) + kDiscount);
    const Lanes backoff = 1 - e.interpolation * load(e.interpolations + k);
    at(association + k) = links * e.scale * load(e.scales + k) + backoff * load(association + k);
  }
}

template <>
void normalise_row<Isa::INTERLIGN_ISA>(float* values, int count, float more) {
  Lanes total = Lanes::Zero();
  for (int k = 0; k < count; k += kLanes) total += load(values + k);
  const float scale = 1 / (total.sum() + more);
  for (int k = 0; k < count; k += kLanes) at(values + k) *= scale;
}

template <>
int places_above<Isa::INTERLIGN_ISA>(const float* values, int count, float least, int* places) {
  int found = 0;
#ifdef __AVX512F__
  __m512i place = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  for (int k = 0; k < count; k += kLanes) {
    const __mmask16 above =
        _mm512_cmp_ps_mask(_mm512_loadu_ps(values + k), _mm512_set1_ps(least), _CMP_GT_OQ);
    _mm512_storeu_si512(places + found, _mm512_maskz_compress_epi32(above, place));
    found += count_bits(above);
    place = _mm512_add_epi32(place, _mm512_set1_epi32(kLanes));
  }
#else
  for (int k = 0; k < count; ++k) {
    places[found] = k;
    found += values[k] > least;
  }
#endif
  return found;
}

template <>
void transpose<Isa::INTERLIGN_ISA>(const float* from, int rows, int columns, float* to) {
  // Eigen transposes a fixed square of its vector width in registers.
  using Square = Eigen::Matrix<float, kRegister, kRegister>;
  using Stride = Eigen::OuterStride<>;
  for (int i = 0; i < rows; i += kRegister) {
    for (int j = 0; j < columns; j += kRegister) {
      Square square = Eigen::Map<const Square, 0, Stride>(from + i * columns + j, Stride(columns));
      square.transposeInPlace();
      Eigen::Map<Square, 0, Stride>(to + j * rows + i, Stride(rows)) = square;
    }
  }
}

}  // namespace interlign::words
