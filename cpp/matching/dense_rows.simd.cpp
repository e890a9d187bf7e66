#include "matching/dense_rows.hpp"

#include <limits>

#include "runtime/pack.hpp"

namespace interlign::matching {
namespace {

using Doubles = Pack<double>;
constexpr int kWidth = kLanes<double>;
constexpr double kInf = std::numeric_limits<double>::infinity();

// select() splits a row into kGroups interleaved groups. The kRank-th least of their minima has at
// least kRank values at or below it, and seldom twice as many.
constexpr int kGroups = 32, kRank = 16;

// The last vector overlaps the one before it, so a step must be harmless to repeat.
template <class Step>
inline void for_each_pack(int32_t size, Step&& step) {
  for (int32_t j = 0; j < size - kWidth; j += kWidth) step(j);
  step(size - kWidth);
}

double ranked(const double* minima) {
  double found = kInf;
  for (int g = 0; g < kGroups; ++g) {
    int at_most = 0;
    for (int k = 0; k < kGroups; ++k) at_most += minima[k] <= minima[g];
    const double candidate = at_most >= kRank ? minima[g] : kInf;
    found = candidate < found ? candidate : found;
  }
  return found;
}

}  // namespace

template <Isa isa, class T>
bool DenseRows<isa, T>::lower_minima(DenseRow<T> row, double* minima) {
  const Doubles lowest = broadcast(-std::numeric_limits<double>::max());
  constexpr unsigned kAll = (1u << kWidth) - 1;
  unsigned valid = kAll;
  for_each_pack(row.size, [&](int32_t j) {
    const Doubles cost = row.scale * load_doubles(row.values + j);
    valid &= lanes_at_most(lowest, cost);
    store(minima + j, lesser(cost, load(minima + j)));
  });
  return valid == kAll;
}

template <Isa isa, class T>
Selection DenseRows<isa, T>::select(DenseRow<T> row, const double* prices, int32_t start,
                                    double* values, int32_t* cols) {
  Doubles least[kGroups / kWidth];
  for (Doubles& pack : least) pack = broadcast(kInf);
  const int32_t whole = row.size / kGroups * kGroups;
  for (int32_t j = 0; j < whole; j += kGroups) {
    for (int k = 0; k < kGroups / kWidth; ++k) {
      const int32_t at = j + k * kWidth;
      const Doubles value = row.scale * load_doubles(row.values + at) + load(prices + at);
      store(values + at, value);
      least[k] = lesser(value, least[k]);
    }
  }
  double minima[kGroups];
  std::memcpy(minima, least, sizeof minima);
  for (int32_t j = whole; j < row.size; ++j) {
    values[j] = row.scale * row.values[j] + prices[j];
    minima[j - whole] = values[j] < minima[j - whole] ? values[j] : minima[j - whole];
  }

  const double bound = ranked(minima);
  const Doubles bounds = broadcast(bound);
  int32_t count = 0;
  for (int32_t j = 0; j < whole; j += kGroups) {
    unsigned others = 0;
    for (int k = 0; k < kGroups; k += kWidth) {
      others |= lanes_at_most(bounds, load(values + j + k)) << k;
    }
    for (unsigned below = ~others; below; below &= below - 1) cols[count++] = j + lowest_bit(below);
  }
  for (int32_t j = whole; j < row.size; ++j) {
    if (values[j] < bound) cols[count++] = j;
  }
  if (bound == kInf || count >= kRank - 1) return {count, bound};
  for (int32_t k = 0, j = start; k < row.size && count < kRank; ++k) {
    if (values[j] == bound) cols[count++] = j;
    if (++j == row.size) j = 0;
  }
  return {count, bound};
}

template <Isa isa, class T>
Nearest DenseRows<isa, T>::relax(DenseRow<T> row, int32_t index, double offset,
                                 DenseFrontier frontier) {
  const auto [prices, taken, distances, from] = frontier;
  const Doubles indices = broadcast<double>(index);
  Doubles nearest = broadcast(kInf), nearest_free = nearest;
  for_each_pack(row.size, [&](int32_t j) {
    const Doubles known = load(distances + j);
    const Doubles offered = (row.scale * load_doubles(row.values + j) + load(prices + j)) + offset;
    const Doubles distance = lesser(offered, known);
    store(from + j, offered < known ? indices : load(from + j));
    store(distances + j, distance);
    nearest = lesser(distance, nearest);
    nearest_free = lesser(distance + load(taken + j), nearest_free);
  });
  const double least = least_lane(nearest);
  const Doubles target = broadcast(least);
  const bool is_free = lanes_at_most(nearest_free, target) != 0;
  for (int32_t next = 0;; next += kWidth) {
    const int32_t j = next < row.size - kWidth ? next : row.size - kWidth;
    const Doubles distance = is_free ? load(distances + j) + load(taken + j) : load(distances + j);
    if (const unsigned hits = lanes_at_most(distance, target)) return {least, j + lowest_bit(hits)};
  }
}

template struct DenseRows<Isa::INTERLIGN_ISA, float>;
template struct DenseRows<Isa::INTERLIGN_ISA, double>;

}  // namespace interlign::matching
