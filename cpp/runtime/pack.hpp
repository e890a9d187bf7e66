// The widest vector of the instruction set that the including *.simd.cpp file is compiled for.
// Arithmetic, comparison and ?: work on it as on a number, which is all it is under MSVC.
#pragma once

#include <cstdint>
#include <cstring>

#if defined(__GNUC__) && defined(__SSE2__)
#include <immintrin.h>
#endif

// Before a loop over a few packs: unrolls it, so that they stay in registers.
#if defined(__GNUC__)
#define INTERLIGN_UNROLL _Pragma("GCC unroll 16")
#else
#define INTERLIGN_UNROLL
#endif

namespace interlign {
namespace {

#if defined(__GNUC__)
#if defined(__AVX512F__)
constexpr int kPackBytes = 64;
#elif defined(__AVX2__)
constexpr int kPackBytes = 32;
#else
constexpr int kPackBytes = 16;
#endif
template <class T, int Lanes>
struct PackOf {
  typedef T type __attribute__((vector_size(Lanes * sizeof(T))));
};
template <class T>
constexpr int kLanes = kPackBytes / sizeof(T);
template <class T>
using Pack = typename PackOf<T, kLanes<T>>::type;
#else
template <class T>
constexpr int kLanes = 1;
template <class T>
using Pack = T;
#endif

template <class T>
inline Pack<T> broadcast(T value) {
  return value - Pack<T>{};
}

template <class T>
inline Pack<T> load(const T* from) {
  Pack<T> pack;
  std::memcpy(&pack, from, sizeof pack);
  return pack;
}

template <class T>
inline void store(T* to, Pack<T> pack) {
  std::memcpy(to, &pack, sizeof pack);
}

inline Pack<double> load_doubles(const double* from) { return load(from); }

inline Pack<double> load_doubles(const float* from) {
#if defined(__GNUC__) && defined(__AVX512F__)
  return _mm512_maskz_cvtps_pd(0xFF, _mm256_loadu_ps(from));
#elif defined(__GNUC__) && defined(__AVX2__)
  return _mm256_cvtps_pd(_mm_loadu_ps(from));
#elif defined(__GNUC__)
  return Pack<double>{from[0], from[1]};
#else
  return *from;
#endif
}

// Gives `b` where either is NaN.
inline Pack<double> lesser(Pack<double> a, Pack<double> b) { return a < b ? a : b; }

// One bit for each lane in which a <= b.
inline unsigned lanes_at_most(Pack<double> a, Pack<double> b) {
#if defined(__GNUC__) && defined(__AVX512F__)
  return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
#elif defined(__GNUC__) && defined(__AVX2__)
  return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ));
#elif defined(__GNUC__) && defined(__SSE2__)
  return _mm_movemask_pd(_mm_cmple_pd(a, b));
#elif defined(__GNUC__)
  return (a[0] <= b[0]) | (a[1] <= b[1]) << 1;
#else
  return a <= b;
#endif
}

inline double least_lane(Pack<double> pack) {
  double lanes[kLanes<double>];
  store(lanes, pack);
  for (int half = kLanes<double> / 2; half > 0; half /= 2) {
    for (int k = 0; k < half; ++k)
      lanes[k] = lanes[k] < lanes[k + half] ? lanes[k] : lanes[k + half];
  }
  return lanes[0];
}

// A hint that from[count] will soon be read; it need not exist.
template <class T>
inline void prefetch_ahead([[maybe_unused]] const T* from, [[maybe_unused]] int count) {
#if defined(__GNUC__)
  __builtin_prefetch(
      reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(from) + count * sizeof(T)));
#endif
}

// The position of the lowest bit of a word that is not zero.
inline int lowest_bit(unsigned bits) {
#if defined(__GNUC__)
  return __builtin_ctz(bits);
#else
  int position = 0;
  while (!(bits >> position & 1)) ++position;
  return position;
#endif
}

}  // namespace
}  // namespace interlign
