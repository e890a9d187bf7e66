// Cost matrices as the graphs that the auction and the path search walk.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "matching/dense_rows.hpp"
#include "matching/plan.hpp"
#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign::matching {

template <class T>
struct SparseGraph {
  static constexpr bool kHidesEdges = false;
  CsrView<T> costs;
  double scale;

  int32_t rows() const { return static_cast<int32_t>(costs.rows()); }
  int32_t cols() const { return static_cast<int32_t>(costs.cols); }

  template <class Visit>
  void for_each_edge(int32_t row, Visit&& visit) const {
    const int32_t* indices = costs.indices.data();
    const T* values = costs.values.data();
    const double factor = scale;
    for (int64_t k = costs.offsets[row], end = costs.offsets[row + 1]; k < end; ++k) {
      visit(indices[k], factor * values[k]);
    }
  }
};

template <class T>
struct DenseCosts {
  MatrixView<const T> matrix;
  double scale;

  int32_t rows() const { return static_cast<int32_t>(matrix.rows); }
  int32_t cols() const { return static_cast<int32_t>(matrix.cols); }
  DenseRow<T> row(int64_t i) const { return {matrix.row(i), cols(), scale}; }
};

// A dense matrix of which each row shows only its best few edges, with a bound on the rest. Prices
// only rise, so a bound stays true, and a row is read again only when a search gets that far.
template <class T>
class CandidateGraph {
 public:
  static constexpr bool kHidesEdges = true;

  explicit CandidateGraph(DenseCosts<T> costs)
      : costs_(costs), rows_(costs.rows()), scratch_(costs.cols()) {}

  int32_t rows() const { return costs_.rows(); }
  int32_t cols() const { return costs_.cols(); }
  double bound(int32_t row) const { return rows_[row].bound; }

  template <class Visit>
  void for_each_edge(int32_t row, Visit&& visit) const {
    for (const Candidate& edge : rows_[row].edges) visit(edge.col, costs_.scale * edge.value);
  }

  // Replaces the known edges by the best at these prices.
  void refresh(int32_t row, std::span<const double> prices) { refresh(row, prices, scratch_); }

  void refresh_all(std::span<const double> prices, Context& context) {
    std::vector<Scratch> scratch(context.threads(), Scratch(0));
    context.parallel_tiles(rows(), 1 + kTileCells / cols(), [&](int64_t begin, int64_t end, int w) {
      if (scratch[w].cols.empty()) scratch[w] = Scratch(cols());
      for (int64_t i = begin; i < end; ++i) refresh(static_cast<int32_t>(i), prices, scratch[w]);
    });
  }

  // Adds the best of the other edges. The prices are as they were afterwards.
  void reveal(int32_t row, std::span<double> prices) {
    const std::vector<Candidate>& edges = rows_[row].edges;
    saved_prices_.clear();
    for (const Candidate& edge : edges) {
      saved_prices_.push_back(std::exchange(prices[edge.col], kInfinity));
    }
    extend(row, prices, scratch_);
    for (size_t k = 0; k < saved_prices_.size(); ++k) prices[edges[k].col] = saved_prices_[k];
  }

 private:
  static constexpr int64_t kTileCells = 1 << 18;
  static constexpr int32_t kMostAtOnce = 32;

  struct Candidate {
    T value;
    int32_t col;
  };
  struct Row {
    std::vector<Candidate> edges;
    double bound = -kInfinity;
  };
  struct Scratch {
    explicit Scratch(int32_t size) : values(size), cols(size) {}
    std::vector<double> values;
    std::vector<int32_t> cols;
  };

  void refresh(int32_t row, std::span<const double> prices, Scratch& scratch) {
    rows_[row].edges.clear();
    extend(row, prices, scratch);
  }

  void extend(int32_t row, std::span<const double> prices, Scratch& scratch) {
    const DenseRow<T> costs = costs_.row(row);
    const double* values = scratch.values.data();
    int32_t* found = scratch.cols.data();
    // Rows that tie must not all know the same columns.
    const auto start = static_cast<int32_t>(uint64_t{2654435761} * row % cols());
    auto [count, bound] = dispatch([&](auto isa) {
      return DenseRows<isa(), T>::select(costs, prices.data(), start, scratch.values.data(), found);
    });
    if (count > kMostAtOnce) {
      std::nth_element(found, found + kMostAtOnce, found + count,
                       [&](int32_t a, int32_t b) { return values[a] < values[b]; });
      count = kMostAtOnce;
      bound = values[found[count]];
    }
    std::vector<Candidate>& edges = rows_[row].edges;
    edges.reserve(kMostAtOnce);
    for (int32_t k = 0; k < count; ++k) edges.push_back({costs.values[found[k]], found[k]});
    rows_[row].bound = bound;
  }

  DenseCosts<T> costs_;
  std::vector<Row> rows_;
  Scratch scratch_;
  std::vector<double> saved_prices_;
};

}  // namespace interlign::matching
