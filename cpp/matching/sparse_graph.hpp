// A sparse cost matrix as the graph that the scaling and the path search walk.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <utility>

#include "runtime/context.hpp"
#include "runtime/memory.hpp"
#include "runtime/views.hpp"

namespace interlign::matching {

template <class T>
class SparseGraph {
 public:
  static constexpr bool kLazyEdges = false;

  // An edge costs `scale` times its entry.
  SparseGraph(CsrView<T> costs, double scale, Context& context)
      : costs_(costs), scale_(scale), context_(context) {}

  int32_t rows() const { return static_cast<int32_t>(costs_.rows()); }
  int32_t cols() const { return static_cast<int32_t>(costs_.cols); }
  int64_t edges(int32_t begin, int32_t end) const {
    return costs_.offsets[end] - costs_.offsets[begin];
  }
  std::span<const T> entries(int32_t row) const {
    return costs_.values.subspan(costs_.offsets[row],
                                 costs_.offsets[row + 1] - costs_.offsets[row]);
  }

  template <class Visit>
  void for_each_edge(int32_t row, Visit&& visit) const {
    const int32_t* indices = costs_.indices.data();
    const T* values = costs_.values.data();
    const double scale = scale_;
    for (int64_t k = costs_.offsets[row], end = costs_.offsets[row + 1]; k < end; ++k) {
      visit(indices[k], scale * values[k]);
    }
  }

  // The least of `most` and of cost + price over the row's edges.
  double least_value(int32_t row, std::span<const double> prices, double most) const {
    for_each_edge(row,
                  [&](int32_t col, double cost) { most = std::min(most, cost + prices[col]); });
    return most;
  }

  void prefetch_row(int32_t row) const { prefetch(&costs_.offsets[row]); }

  SparseGraph transposed() const {
    auto owned = std::make_unique<Arrays>();
    auto& [offsets, indices, values] = *owned;
    offsets.assign(cols() + 2, 0);
    indices.resize(edges(0, rows()));
    values.resize(edges(0, rows()));
    for (const int32_t col : costs_.indices.first(edges(0, rows()))) ++offsets[col + 2];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    for (int32_t row = 0; row < rows(); ++row) {
      if (row % 1024 == 0) context_.poll();
      for (int64_t k = costs_.offsets[row]; k < costs_.offsets[row + 1]; ++k) {
        const int64_t to = offsets[costs_.indices[k] + 1]++;
        indices[to] = row;
        values[to] = costs_.values[k];
      }
    }
    offsets.pop_back();
    SparseGraph graph({offsets, indices, values, rows()}, scale_, context_);
    graph.owned_ = std::move(owned);
    return graph;
  }

 private:
  struct Arrays {
    WorkVector<int64_t> offsets;
    WorkVector<int32_t> indices;
    WorkVector<T> values;
  };

  CsrView<T> costs_;
  double scale_;
  Context& context_;
  std::unique_ptr<Arrays> owned_;
};

}  // namespace interlign::matching
