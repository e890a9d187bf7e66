// Vector loops over one row of a dense cost matrix.
#pragma once

#include <cstdint>

#include "runtime/isa.hpp"

namespace interlign::matching {

// The loops need a row to fill one vector.
inline constexpr int32_t kMinDenseCols = 8;

// Entry j costs scale * values[j]. Its value to the row is that plus the column's price.
template <class T>
struct DenseRow {
  const T* values;
  int32_t size;
  double scale;
};

// The columns of a search over whole rows. A settled column has infinite price and distance.
struct DenseFrontier {
  const double* prices;
  const double* taken;  // Infinity for a column that has a row, else zero.
  double* distances;
  double* from;  // The row by which each column was reached.
};

struct Nearest {
  double distance;
  int32_t col;
};

struct Selection {
  int32_t count;
  double bound;  // No column that was left out has a lower value.
};

template <Isa, class T>
struct DenseRows {
  // Lowers each of `minima` to the row's cost. False if a cost is NaN or minus infinity.
  static bool lower_minima(DenseRow<T> row, double* minima);

  // Lists about twenty columns of least finite value, or all that there are. Ties are taken from
  // column `start` on. `values` and `cols` need room for the whole row; `values` gets all its
  // values.
  static Selection select(DenseRow<T> row, const double* prices, int32_t start, double* values,
                          int32_t* cols);

  // Shortens each column's distance to its value plus `offset`. Gives the nearest column, and of
  // several a free one.
  static Nearest relax(DenseRow<T> row, int32_t index, double offset, DenseFrontier frontier);
};

}  // namespace interlign::matching
