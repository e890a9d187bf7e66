// Vector loops over one row of a dense cost matrix.
#pragma once

#include <cstdint>

#include "runtime/isa.hpp"

namespace interlign::matching {

// All but select() need a row to fill one vector.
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

struct RowVisit {
  int32_t row;
  bool first;  // The first row of a search sets the distances anew.
  double offset;
  double radius;  // Nothing is nearer than this, so a free column at it ends the search.
};

struct Nearest {
  double distance;
  int32_t col;
};

struct Selection {
  int32_t count;
  double bound;  // No column that was left out has a lower value.
  bool valid;    // No cost is NaN or minus infinity.
};

template <Isa, class T>
struct DenseRows {
  // Lowers `minima` to the costs of `count` rows from this one on. False if a cost is NaN or minus
  // infinity.
  static bool lower_minima(DenseRow<T> row, int32_t count, double* minima);

  // Gives each row of a square matrix, from this one on, the first column of value zero that is
  // left, if there is one. `scratch` needs room for a row.
  static void match_zeros(DenseRow<T> row, const double* prices, int32_t* col_of, int32_t* scratch);

  // Lists about twenty columns of least finite value, or all that there are. `salt` picks among
  // ties. `cols` and `scratch` need room for the whole row.
  static Selection select(DenseRow<T> row, const double* prices, uint32_t salt, int32_t* cols,
                          double* scratch);

  // Shortens each column's distance to its value plus the offset. Gives the nearest column, and of
  // several a free one.
  static Nearest relax(DenseRow<T> row, const RowVisit& visit, const DenseFrontier& frontier);
};

}  // namespace interlign::matching
