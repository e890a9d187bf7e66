#include "matching/dense_rows.hpp"

#include <limits>

#include "runtime/pack.hpp"

namespace interlign::matching {
namespace {

using Doubles = Pack<double>;
constexpr int kWidth = kLanes<double>;
constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kLowest = std::numeric_limits<double>::lowest();
constexpr unsigned kAllLanes = (1u << kWidth) - 1;

// select() splits a row into kGroups interleaved groups. The kRank-th least of their minima has at
// least kRank values at or below it, and seldom twice as many.
constexpr int kGroups = 32, kRank = 16;

// The last vector overlaps the one before it, so a step must be harmless to repeat.
constexpr int32_t pack_start(int32_t next, int32_t size) {
  return next < size - kWidth ? next : size - kWidth;
}

double ranked(const double* minima) {
  Doubles found = broadcast(kInf);
  for (int g = 0; g < kGroups; g += kWidth) {
    const Doubles pack = load(minima + g);
    Doubles at_most = broadcast(0.0);
    for (int k = 0; k < kGroups; ++k)
      at_most += minima[k] <= pack ? broadcast(1.0) : broadcast(0.0);
    found = lesser(at_most >= double{kRank} ? pack : found, found);
  }
  return least_lane(found);
}

}  // namespace

template <Isa isa, class T>
bool DenseRows<isa, T>::lower_minima(DenseRow<T> row, int32_t count, double* minima) {
  unsigned valid = kAllLanes;
  for (int32_t next = 0; next < row.size; next += kWidth) {
    const int32_t j = pack_start(next, row.size);
    Doubles least = load(minima + j), sum = broadcast(0.0);
    for (int32_t k = 0; k < count; ++k) {
      const Doubles cost = row.scale * load_doubles(row.values + int64_t{k} * row.size + j);
      least = lesser(cost, least);
      sum += cost;
    }
    valid &= lanes_at_most(broadcast(kLowest), sum);
    store(minima + j, least);
  }
  return valid == kAllLanes;
}

template <Isa isa, class T>
void DenseRows<isa, T>::match_zeros(DenseRow<T> row, const double* prices, int32_t* col_of,
                                    int32_t* scratch) {
  // For each vector, a bit for each column that is left.
  int32_t* const left = scratch;
  for (int32_t next = 0; next < row.size; next += kWidth) {
    left[next / kWidth] = kAllLanes << (next - pack_start(next, row.size)) & kAllLanes;
  }
  for (int32_t index = 0; index < row.size; ++index, row.values += row.size) {
    for (int32_t pack = 0; pack * kWidth < row.size; ++pack) {
      if (!left[pack]) continue;
      const int32_t j = pack_start(pack * kWidth, row.size);
      const Doubles value = row.scale * load_doubles(row.values + j) + load(prices + j);
      if (const unsigned hits = lanes_at_most(value, broadcast(0.0)) & left[pack]) {
        left[pack] ^= 1 << lowest_bit(hits);
        col_of[index] = j + lowest_bit(hits);
        break;
      }
    }
  }
}

template <Isa isa, class T>
Selection DenseRows<isa, T>::select(DenseRow<T> row, const double* prices, uint32_t salt,
                                    int32_t* cols, double* scratch) {
  // One pass finds the minimum of each cell: a lane of kDepth consecutive vectors. Only the cells
  // with a low minimum are read again.
  constexpr int kDepth = 8, kBlock = kDepth * kWidth;
  const int32_t whole = row.size / kBlock * kBlock, cells = whole / kDepth;
  const auto value_of = [&](int32_t j) { return row.scale * row.values[j] + prices[j]; };
  double minima[kGroups];
  for (double& minimum : minima) minimum = kInf;
  Doubles total = broadcast(0.0);
  constexpr int kLine = 64 / sizeof(T), kAhead = 32 * kLine;
  for (int j = 0; j < kAhead; j += kLine) prefetch_ahead(row.values, j);
  for (int32_t cell = 0; cell < cells; cell += kWidth) {
    Doubles least = broadcast(kInf), sum = broadcast(0.0);
    INTERLIGN_UNROLL
    for (int k = 0; k < kDepth; ++k) {
      const int32_t j = cell * kDepth + k * kWidth;
      if (k * kWidth % kLine == 0) prefetch_ahead(row.values + j, kAhead);
      const Doubles value = row.scale * load_doubles(row.values + j) + load(prices + j);
      least = lesser(value, least);
      sum += value;
    }
    total += sum;
    store(scratch + cell, least);
    store(minima + cell % kGroups, lesser(least, load(minima + cell % kGroups)));
  }
  // NaN and minus infinity both survive a sum, or turn it into NaN.
  bool valid = lanes_at_most(broadcast(kLowest), total) == kAllLanes;
  for (int32_t j = whole; j < row.size; ++j) {
    const double value = value_of(j);
    double& minimum = minima[(cells + j - whole) % kGroups];
    minimum = value < minimum ? value : minimum;
    valid &= value >= kLowest;
  }

  const double bound = ranked(minima);
  int32_t count = 0;
  const auto take_below = [&](int32_t j) {
    cols[count] = j;
    count += value_of(j) < bound;
  };
  const auto first_col = [](int32_t cell) { return cell / kWidth * kBlock + cell % kWidth; };
  for (int32_t first = 0; first < cells; first += kGroups) {
    unsigned low = 0;
    for (int k = 0; k < kGroups && first + k < cells; k += kWidth) {
      low |= (lanes_at_most(broadcast(bound), load(scratch + first + k)) ^ kAllLanes) << k;
    }
    for (; low; low &= low - 1) {
      const int32_t j = first_col(first + lowest_bit(low));
      for (int k = 0; k < kDepth; ++k) take_below(j + k * kWidth);
    }
  }
  for (int32_t j = whole; j < row.size; ++j) take_below(j);

  // Ties fill the list, in an order of the row's own, so that tied edges form an expander, in which
  // augmenting paths are short. An odd stride visits every residue of a power of two.
  if (bound < kInf && count < kRank - 1) {
    const uint32_t stops = cells + row.size - whole, stride = salt >> 16 | 1;
    uint32_t mask = 1;
    while (mask < stops) mask = 2 * mask + 1;
    for (uint32_t k = 0; k <= mask && count < kRank; ++k) {
      const auto stop = static_cast<int32_t>((salt + k * stride) & mask);
      if (stop < cells ? scratch[stop] > bound : stop - cells >= row.size - whole) continue;
      int32_t j = stop < cells ? first_col(stop) : whole + stop - cells;
      for (int left = stop < cells ? kDepth : 1; left > 0; --left, j += kWidth) {
        if (value_of(j) == bound) cols[count++] = j;
      }
    }
  }
  return {count, bound, valid};
}

template <Isa isa, class T>
Nearest DenseRows<isa, T>::relax(DenseRow<T> row, const RowVisit& visit,
                                 const DenseFrontier& frontier) {
  const auto [prices, taken, distances, from] = frontier;
  const auto [index, first, offset, radius] = visit;
  const Doubles indices = broadcast<double>(index);
  Doubles nearest = broadcast(kInf), nearest_free = nearest;
  for (int32_t next = 0; next < row.size; next += kWidth) {
    const int32_t j = pack_start(next, row.size);
    const Doubles known = first ? broadcast(kInf) : load(distances + j);
    const Doubles offered = (row.scale * load_doubles(row.values + j) + load(prices + j)) + offset;
    const Doubles distance = lesser(offered, known), if_free = distance + load(taken + j);
    store(from + j, first ? indices : offered < known ? indices : load(from + j));
    store(distances + j, distance);
    if (const unsigned hits = lanes_at_most(if_free, broadcast(radius))) {
      return {radius, j + lowest_bit(hits)};
    }
    nearest = lesser(distance, nearest);
    nearest_free = lesser(if_free, nearest_free);
  }
  const double least = least_lane(nearest);
  const Doubles target = broadcast(least);
  const bool is_free = lanes_at_most(nearest_free, target) != 0;
  for (int32_t next = 0;; next += kWidth) {
    const int32_t j = pack_start(next, row.size);
    const Doubles distance = is_free ? load(distances + j) + load(taken + j) : load(distances + j);
    if (const unsigned hits = lanes_at_most(distance, target)) return {least, j + lowest_bit(hits)};
  }
}

template struct DenseRows<Isa::INTERLIGN_ISA, float>;
template struct DenseRows<Isa::INTERLIGN_ISA, double>;

}  // namespace interlign::matching
