// A dense matrix of which each row shows only its best few edges, with a bound on the rest. While
// prices only rise, a bound stays true, and a row is read again only when a search gets that far.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "matching/dense_costs.hpp"
#include "matching/plan.hpp"
#include "matching/transport.hpp"

namespace interlign::matching {

template <class T>
class CandidateGraph {
 public:
  static constexpr bool kLazyEdges = true;

  CandidateGraph(DenseCosts<T> costs, Context& context)
      : costs_(costs), context_(context), rows_(costs.rows()) {}

  int32_t rows() const { return costs_.rows(); }
  int32_t cols() const { return costs_.cols(); }
  int64_t known_edges() const { return int64_t{kTypicalCandidates} * rows(); }
  std::span<const T> entries(int32_t row) const {
    return {costs_.matrix.row(row), costs_.matrix.row(row + 1)};
  }
  DenseCosts<T> costs() const { return costs_; }

  // The time spent reading rows again, in units of one visit to an edge.
  int64_t work() const { return rereads_ * (4 * kTypicalCandidates + cols() / 16); }

  double bound(int32_t row) const { return rows_[row].bound; }

  template <class Visit>
  void for_each_edge(int32_t row, Visit&& visit) const {
    const double scale = costs_.scale;
    for (const Candidate& edge : rows_[row].edges) visit(edge.col, scale * edge.entry);
  }

  void prefetch_row(int32_t row) const { prefetch(&rows_[row]); }

  // Replaces the known edges by the best at these prices.
  void refresh(int32_t row, std::span<const double> prices) {
    ++rereads_;
    rows_[row].edges.clear();
    extend(row, prices, scratch_);
  }

  // The same for every row. Throws InvalidCosts.
  void refresh_all(std::span<const double> prices) {
    std::vector<Scratch> scratch(context_.threads());
    const int64_t tile = 1 + kTileCells / cols();
    context_.parallel_tiles(rows(), tile, [&](int64_t begin, int64_t end, int worker) {
      for (auto row = static_cast<int32_t>(begin); row < end; ++row) {
        rows_[row].edges.clear();
        extend(row, prices, scratch[worker]);
      }
    });
  }

  // Doubles the known edges with the best of the others. The prices are as they were afterwards.
  void expand(int32_t row, std::span<double> prices) {
    const std::vector<Candidate>& edges = rows_[row].edges;
    context_.poll();
    const size_t known = edges.size();
    saved_prices_.clear();
    do {
      for (size_t k = saved_prices_.size(); k < edges.size(); ++k) {
        saved_prices_.push_back(std::exchange(prices[edges[k].col], kInfinity));
      }
      ++rereads_;
      extend(row, prices, scratch_);
    } while (edges.size() + kTypicalCandidates < 2 * known && bound(row) < kInfinity);
    for (size_t k = 0; k < saved_prices_.size(); ++k) prices[edges[k].col] = saved_prices_[k];
  }

  // Adds one hidden edge.
  void add_edge(int32_t row, int32_t col) {
    rows_[row].edges.push_back({costs_.matrix(row, col), col});
  }

  CandidateGraph transposed() const {
    WorkVector<T> owned = transposed_copy(costs_.matrix, context_);
    CandidateGraph graph({{owned.data(), cols(), rows()}, costs_.scale}, context_);
    graph.owned_ = std::move(owned);
    return graph;
  }

 private:
  static constexpr int64_t kTileCells = 1 << 17;
  static constexpr int32_t kTypicalCandidates = 20, kMaxCandidates = 32;

  struct Candidate {
    T entry;
    int32_t col;
  };
  struct Row {
    std::vector<Candidate> edges;
    double bound = -kInfinity;
  };
  struct Scratch {
    WorkVector<double> minima;
    WorkVector<int32_t> cols;
  };

  void extend(int32_t row, std::span<const double> prices, Scratch& scratch) {
    scratch.minima.resize(cols());
    scratch.cols.resize(cols());
    const DenseRow<T> costs = costs_.row(row);
    int32_t* found = scratch.cols.data();
    // Rows that tie must not all know the same columns.
    const uint32_t salt = 2654435761u * row;
    auto [count, bound, valid] = dispatch([&](auto isa) {
      return DenseRows<isa(), T>::select(costs, prices.data(), salt, found, scratch.minima.data());
    });
    if (!valid) throw InvalidCosts();
    if (count > kMaxCandidates) {
      const auto value = [&](int32_t col) { return costs.scale * costs.values[col] + prices[col]; };
      std::nth_element(found, found + kMaxCandidates, found + count,
                       [&](int32_t a, int32_t b) { return value(a) < value(b); });
      count = kMaxCandidates;
      bound = value(found[count]);
    }
    std::vector<Candidate>& edges = rows_[row].edges;
    edges.resize(edges.size() + count);
    std::transform(found, found + count, edges.end() - count,
                   [&](int32_t col) { return Candidate{costs.values[col], col}; });
    rows_[row].bound = bound;
  }

  DenseCosts<T> costs_;
  Context& context_;
  WorkVector<T> owned_;
  std::vector<Row> rows_;
  Scratch scratch_;
  std::vector<double> saved_prices_;
  int64_t rereads_ = 0;
};

}  // namespace interlign::matching
