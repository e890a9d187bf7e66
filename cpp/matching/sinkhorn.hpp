// Prices close to the optimal ones for a sparse graph, by Sinkhorn's scaling with overrelaxation,
// at falling temperatures. Nothing here needs to be exact, or to converge: the path search makes
// the optimum of any prices.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "matching/plan.hpp"
#include "runtime/context.hpp"
#include "runtime/groups.hpp"

namespace interlign::matching {

// Both sides have prices. At temperature T an edge carries exp(-(cost + its ends' prices) / T), up
// to the capacity, and a node leaves exp(-(price - its side's floor) / T) idle. Each node's price
// moves to make its sum 1. Sums run over fixed tiles, so threads change no bit.
template <class Graph>
class Sinkhorn {
 public:
  // `capacity` is a share of a row's supply. Without `has_slack`, no column may be idle.
  Sinkhorn(const Graph& graph, const Graph& reverse, double capacity, double unmatched_cost,
           bool has_slack, Context& context)
      : rows_(graph, -unmatched_cost),
        cols_(reverse, has_slack ? 0 : -kInfinity),
        capacity_(static_cast<float>(capacity)),
        limit_(capacity < 1 ? capacity_ : 1e30f),
        context_(context) {}

  // Halves the temperature until rows have little choice left, and gives the last.
  double anneal(double temperature) {
    for (int level = 0;; ++level, temperature /= 2) {
      for (Side* side : {&rows_, &cols_}) extrapolate(*side, level < 2 ? 0 : 0.5);
      if (level < 2) reduce_rows(level == 0 ? 0 : 0.5);
      build_kernel(rows_, cols_, temperature);
      build_kernel(cols_, rows_, temperature);
      const double edges = rows_.mean(&Tile::kept);
      balance(temperature, static_cast<int>(std::clamp(50 / (edges + 0.1), 5.0, 25.0)));
      if (level > 0 && (rows_.mean(&Tile::open) < 2.4 || level == kMaxLevel)) return temperature;
    }
  }

  // Whether the sums stayed far from 1, as they do where mass must travel a long way.
  bool has_lagged() const { return lagging_levels_ > 2; }

  // The columns' prices, over their floor.
  std::vector<double> prices() const {
    std::vector<double> prices(cols_.prices.begin(), cols_.prices.end());
    if (cols_.floor == -kInfinity) return prices;
    for (double& price : prices) price = std::max(0.0, price - cols_.floor);
    return prices;
  }

 private:
  static constexpr int32_t kTile = 4096;
  static constexpr int kMaxLevel = 17;

  struct Edge {
    int32_t end;
    float weight;
  };
  struct Node {
    int32_t id, degree;
    float idle;
  };
  // The kernel of some nodes, in order of degree so that the processor foresees each loop's end.
  struct Tile {
    int32_t begin, end;
    std::vector<Node> nodes = {};
    std::vector<Edge> edges = {};
    double kept = 0, open = 0;  // Edges, and those of them that are not saturated.
    double idle = 0, error = 0;
  };
  struct Side {
    Side(const Graph& graph, double floor)
        : graph(graph),
          floor(floor),
          prices(graph.rows(), 0.0),
          last_prices(prices),
          scalings(graph.rows()) {
      for (int32_t begin = 0; begin < graph.rows(); begin += kTile) {
        tiles.push_back({begin, std::min(begin + kTile, graph.rows())});
      }
    }

    double total(double Tile::* part) const {
      double sum = 0;
      for (const Tile& tile : tiles) sum += tile.*part;
      return sum;
    }

    double mean(double Tile::* part) const { return total(part) / graph.rows(); }

    const Graph& graph;
    double floor, last_floor = 0;
    WorkVector<double> prices, last_prices;
    WorkVector<float> scalings;  // exp(-(change of price) / T) since the kernel was built.
    std::vector<Tile> tiles;
  };

  template <class Task>
  void for_each_tile(Side& side, const Task& task) {
    context_.parallel_for(std::ssize(side.tiles), [&](int64_t k, int) { task(side.tiles[k]); });
  }

  // Prices are nearly linear in the temperature.
  static void extrapolate(Side& side, double share) {
    const auto step = [&](double& now, double& last) {
      const double change = now - std::exchange(last, now);
      now += share * change;
    };
    for (size_t k = 0; k < side.prices.size(); ++k) step(side.prices[k], side.last_prices[k]);
    if (side.floor > -kInfinity) step(side.floor, side.last_floor);
  }

  // Leaves each row's best option this share of its slack.
  void reduce_rows(double share) {
    for_each_tile(rows_, [&](const Tile& tile) {
      for (int32_t row = tile.begin; row < tile.end; ++row) {
        const double least = rows_.graph.least_value(row, cols_.prices, -rows_.floor);
        if (least < kInfinity) rows_.prices[row] = share * (rows_.prices[row] + least) - least;
      }
    });
  }

  // Keeps the edges that carry more than a thousandth of the capacity.
  void build_kernel(Side& side, const Side& other, double temperature) {
    const double coldness = 1 / temperature, cut = std::log(capacity_ / 1000);
    const auto weight = [](float exponent) { return std::exp(std::min(exponent, 20.0f)); };
    std::vector<WorkVector<Edge>> scratch(context_.threads());
    context_.parallel_for(std::ssize(side.tiles), [&](int64_t index, int worker) {
      Tile& tile = side.tiles[index];
      WorkVector<Edge>& found = scratch[worker];
      found.resize(side.graph.edges(tile.begin, tile.end));
      std::array<int64_t, kTile + 1> starts;
      int64_t count = starts[0] = 0, most = 0;
      const double* prices = other.prices.data();
      for (int32_t k = 0; k < tile.end - tile.begin; ++k) {
        const double own = side.prices[tile.begin + k];
        side.graph.for_each_edge(tile.begin + k, [&](int32_t end, double cost) {
          const double exponent = (cost + (own + prices[end])) * -coldness;
          found[count] = {end, static_cast<float>(exponent)};
          count += exponent > cut;
        });
        starts[k + 1] = count;
        most = std::max(most, count - starts[k]);
      }
      const Groups<int32_t> by_degree(most + 1, [&](const auto& take) {
        for (int32_t k = 0; k < tile.end - tile.begin; ++k) {
          take(static_cast<int32_t>(starts[k + 1] - starts[k]), k);
        }
      });
      tile.nodes.clear();
      tile.edges.resize(count);
      Edge* to = tile.edges.data();
      for (const int32_t k : by_degree.items) {
        const int32_t node = tile.begin + k;
        const double idle = (side.floor - side.prices[node]) * coldness;
        tile.nodes.push_back({node, static_cast<int32_t>(starts[k + 1] - starts[k]),
                              idle > -40 ? weight(static_cast<float>(idle)) : 0});
        side.scalings[node] = 1;
        for (int64_t at = starts[k]; at < starts[k + 1]; ++at) {
          *to++ = {found[at].end, weight(found[at].weight)};
        }
      }
      tile.kept = count;
      tile.open =
          std::ranges::count_if(tile.edges, [&](Edge edge) { return edge.weight < limit_; });
    });
  }

  // Scales each side in turn, up to four times as often while the sums are far from 1.
  void balance(double temperature, int iterations) {
    double lift = 1;  // The scaling of the rows' idle amounts; the columns' have its inverse.
    bool last = false;
    for (int k = 1; !last; ++k) {
      const bool is_near = cols_.mean(&Tile::error) < 0.04;
      last = k >= (is_near ? 1 : 4) * iterations;
      lagging_levels_ += last && !is_near;
      const float relaxation = k == 1 || last ? 1 : 1.8f;
      scale(rows_, cols_, static_cast<float>(lift), relaxation);
      scale(cols_, rows_, static_cast<float>(1 / lift), relaxation);
      if (cols_.floor > -kInfinity) lift = std::clamp(lift * floor_step(), 1e-9, 1e9);
    }
    for (Side* side : {&rows_, &cols_}) {
      for_each_tile(*side, [&](const Tile& tile) {
        for (int32_t node = tile.begin; node < tile.end; ++node) {
          side->prices[node] -= temperature * std::log(side->scalings[node]);
        }
      });
    }
    rows_.floor += temperature * std::log(lift);
    cols_.floor -= temperature * std::log(lift);
  }

  // To move the floors is to shift all prices at once, which scaling would take long to do. The
  // step x solves (idle columns) / x - (idle rows) * x = columns - rows.
  double floor_step() const {
    const double rows = rows_.total(&Tile::idle) + 1e-20, cols = cols_.total(&Tile::idle) + 1e-20;
    const double surplus = cols_.graph.rows() - rows_.graph.rows();
    const double step = 2 * cols / (surplus + std::sqrt(surplus * surplus + 4 * rows * cols));
    return std::clamp(step, 0.25, 4.0);
  }

  void scale(Side& side, const Side& other, float lift, float relaxation) {
    for_each_tile(side, [&](Tile& tile) {
      const float* scalings = other.scalings.data();
      const Edge* edge = tile.edges.data();
      // Two loops, so that the first waits for nothing but memory.
      std::array<float, kTile> sums;
      for (size_t k = 0; k < tile.nodes.size(); ++k) {
        const Node& node = tile.nodes[k];
        const float limit = limit_ / side.scalings[node.id];
        float sum = node.idle * lift;
        for (const Edge* end = edge + node.degree; edge < end; ++edge) {
          sum += std::min(limit, edge->weight * scalings[edge->end]);
        }
        sums[k] = sum;
      }
      float idle = 0, error = 0;
      for (size_t k = 0; k < tile.nodes.size(); ++k) {
        float& own = side.scalings[tile.nodes[k].id];
        const float sum = std::max(sums[k] * own, 1e-6f), change = relaxation * std::abs(sum - 1);
        // Near 1 this is sum^-relaxation, and far from it the overshoot is bounded.
        const float step = (sum + change * (sum < 1)) / (sum + sum * change * (sum > 1));
        // Farther off, the edges that the kernel leaves out would matter.
        own = std::clamp(own * step, 1e-4f, 1e4f);
        idle += std::min(1.0f, tile.nodes[k].idle * lift * own);
        error += std::min(1.0f, change);
      }
      tile.idle = idle;
      tile.error = error;
    });
  }

  Side rows_, cols_;
  float capacity_, limit_;  // A capacity of 1 does not bind, and scaling is quicker without it.
  Context& context_;
  int lagging_levels_ = 0;
};

}  // namespace interlign::matching
