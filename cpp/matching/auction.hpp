// Prices close to the optimal ones, by an auction (Bertsekas 1988; Bertsekas,
// Castañon and Tsaknakis 1993 for the reverse rounds). Paths from such prices are short. Nothing
// here needs to be exact, or to finish: the path search makes the optimum of any prices.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "matching/cost_profile.hpp"
#include "matching/plan.hpp"
#include "matching/transport.hpp"
#include "runtime/context.hpp"

namespace interlign::matching {

// Both sides have prices, and an edge's slack is its cost plus the prices of its ends. The slack
// of an edge that carries flow is at most zero, and of one that could carry more at least -epsilon.
// A bidder lowers its own price, no further than its side's floor, and raises the seller's.
class Auction {
 public:
  struct Agents {
    WorkVector<double> prices;
    double floor;
    WorkVector<int64_t> residuals = {};
    WorkVector<int32_t> partners = {};  // With one unit each, these stand in for the plan.
  };

  Auction(Agents bidders, Agents sellers, int64_t supply, int64_t edge_capacity)
      : bidders_(std::move(bidders)),
        sellers_(std::move(sellers)),
        supply_(supply),
        edge_capacity_(edge_capacity) {}

  std::span<const double> prices() const { return sellers_.prices; }

  // Forgets all but the sellers' prices.
  void restart() {
    for (Agents* side : {&bidders_, &sellers_}) {
      side->residuals.assign(side->prices.size(), supply_);
      if (is_unit()) side->partners.assign(side->prices.size(), kNone);
    }
    std::fill(bidders_.prices.begin(), bidders_.prices.end(), kInfinity);
    if (!is_unit()) {
      plan_.reset(static_cast<int32_t>(bidders_.prices.size()),
                  static_cast<int32_t>(sellers_.prices.size()));
    }
  }

  void swap_sides() {
    std::swap(bidders_, sellers_);
    plan_.transpose();
  }

  // Takes bids until every bidder is full or at its floor. The last few can take as long as all the
  // others, so it stops once it has taken `patience` bids for each that is left. Epsilon grows
  // while many are left for long; gives what it grew to, or infinity if that did not help.
  template <class Graph>
  double run(Graph& graph, double epsilon, double patience, Context& context) {
    epsilon_ = epsilon;
    queue_.clear();
    for (int32_t row = 0; row < graph.rows(); ++row) {
      if (wants_more(row)) queue_.push_back(row);
    }
    const int64_t long_time = int64_t{graph.rows()} * (is_unit() ? 10 : 30);
    for (int64_t bids = 1, growths = 0; !queue_.empty(); ++bids) {
      if (bids > patience * queue_.size()) break;
      if (bids > (growths + 1) * long_time) {
        if (++growths > kMaxGrowths) return kInfinity;
        epsilon_ *= 4;
      }
      if (bids % 256 == 0) context.poll();
      const int32_t row = queue_.front();
      bid(best_offer(graph, row));
      if (!wants_more(row)) queue_.pop_front();
    }
    return epsilon_;
  }

 private:
  static constexpr int kMaxGrowths = 12;

  // A value is an edge's cost plus the seller's price.
  struct Offer {
    int32_t row, col = kNone;
    double value = kInfinity, runner_up = kInfinity;

    // Without branches, which would be mispredicted.
    void consider(int32_t other, double its_value) {
      runner_up = std::min(runner_up, std::max(value, its_value));
      col += (other - col) & -static_cast<int32_t>(its_value < value);
      value = std::min(value, its_value);
    }
  };

  bool is_unit() const { return supply_ == 1; }

  bool wants_more(int32_t row) const {
    return bidders_.residuals[row] > 0 && bidders_.prices[row] > bidders_.floor;
  }

  template <class Graph>
  Offer best_offer(Graph& graph, int32_t row) {
    // A saturated edge is skipped by making its seller's price infinite.
    double* prices = sellers_.prices.data();
    saturated_.clear();
    if (!is_unit()) {
      plan_.by_row().for_each(row, [&](int32_t col, int64_t amount, double) {
        if (amount < edge_capacity_) return;
        saturated_.emplace_back(col, std::exchange(prices[col], kInfinity));
      });
    }
    const auto scan = [&] {
      Offer offer{row};
      graph.for_each_edge(
          row, [&](int32_t col, double cost) { offer.consider(col, cost + prices[col]); });
      return offer;
    };
    Offer offer = scan();
    if constexpr (Graph::kLazyEdges) {
      // Reading the row again is worth it only if that could gain more than a step or two.
      if (offer.value > graph.bound(row) + 4 * epsilon_) {
        graph.refresh(row, sellers_.prices);
        // A saturated edge opens again if the row is outbid, and the new bound leaves it out.
        for (const auto& [col, price] : saturated_) graph.add_edge(row, col);
        offer = scan();
      }
      offer.runner_up = std::min(offer.runner_up, std::max(offer.value, graph.bound(row)));
    }
    for (const auto& [col, price] : saturated_) prices[col] = price;
    return offer;
  }

  void bid(const Offer& offer) {
    const double most = -bidders_.floor;
    if (offer.value >= most) {
      bidders_.prices[offer.row] = bidders_.floor;
      return;
    }
    // A row whose runner-up is far off, or forbidden, must not throw the prices out of scale.
    const double runner_up = std::min(offer.runner_up, offer.value + 8 * epsilon_);
    const double limit = std::min(most, runner_up + epsilon_);
    bidders_.prices[offer.row] = -limit;
    is_unit() ? take_whole(offer, limit) : take_share(offer, limit);
  }

  void take_whole(const Offer& offer, double limit) {
    sellers_.prices[offer.col] += limit - offer.value;
    bidders_.residuals[offer.row] = sellers_.residuals[offer.col] = 0;
    bidders_.partners[offer.row] = offer.col;
    const int32_t loser = std::exchange(sellers_.partners[offer.col], offer.row);
    if (loser == kNone) return;
    bidders_.partners[loser] = kNone;
    bidders_.residuals[loser] = 1;
    queue_.push_back(loser);
  }

  // The seller takes all that it is offered, then returns the excess to those who would pay least.
  void take_share(const Offer& offer, double limit) {
    const int32_t row = offer.row, col = offer.col;
    double& price = sellers_.prices[col];
    int64_t& residual = sellers_.residuals[col];
    const double cost = offer.value - price;
    int64_t held = plan_.amount(row, col);
    const int64_t amount = std::min(bidders_.residuals[row], edge_capacity_ - held);
    plan_.add(row, col, cost, amount);
    held += amount;
    bidders_.residuals[row] -= amount;
    residual -= amount;
    while (residual <= 0) {
      const Holder lowest = lowest_holder(col);
      price = std::max(price, lowest.bid);
      if (residual == 0) break;
      const int64_t returned = std::min(lowest.amount, -residual);
      plan_.add(lowest.row, col, lowest.cost, -returned);
      residual += returned;
      if (lowest.row == row) held -= returned;
      if (bidders_.residuals[lowest.row] == 0 && lowest.row != row) queue_.push_back(lowest.row);
      bidders_.residuals[lowest.row] += returned;
    }
    if (held < edge_capacity_) {
      bidders_.prices[row] = -std::min(limit, cost + price + epsilon_);
    }
  }

  struct Holder {
    int32_t row;
    int64_t amount;
    double cost, bid;
  };

  Holder lowest_holder(int32_t col) const {
    Holder lowest{kNone, 0, 0, kInfinity};
    plan_.by_col().for_each(col, [&](int32_t row, int64_t amount, double cost) {
      const double bid = -bidders_.prices[row] - cost;
      if (bid < lowest.bid) lowest = {row, amount, cost, bid};
    });
    return lowest;
  }

  Agents bidders_, sellers_;
  int64_t supply_, edge_capacity_;
  double epsilon_ = 0;
  Plan plan_;
  std::deque<int32_t> queue_;
  std::vector<std::pair<int32_t, double>> saturated_;
};

inline int64_t bids_for_each_row(const Transport& problem) { return problem.supply == 1 ? 1 : 3; }

// A row that needs most of its known edges has none to choose between.
inline bool can_auction(const Transport& problem, const CostProfile& profile) {
  return profile.spread > 0 && problem.supply / problem.edge_capacity <= 12;
}

// Epsilon scaling, from these prices and this epsilon. reverse() gives the transposed graph.
// Nothing if the prices never settle, as when there is no plan.
template <class Graph, class Reverse>
std::optional<std::vector<double>> auction_prices(Graph& graph, const Reverse& reverse,
                                                  const Transport& problem,
                                                  const CostProfile& profile,
                                                  std::span<const double> prices, double epsilon,
                                                  Context& context) {
  Auction auction({WorkVector<double>(graph.rows()), -profile.unmatched_cost},
                  {{prices.begin(), prices.end()}, profile.has_slack ? 0 : -kInfinity},
                  problem.supply, problem.edge_capacity);
  for (bool first = true, last = false; !last; first = false, epsilon /= 5) {
    last = !first && epsilon < profile.spread / 500;
    // The first phase must find the prices' scale, and each bidder that the last leaves costs a
    // search of much of the graph.
    const double patience = (first  ? 3
                             : last ? 1
                                    : 0.2) *
                            graph.rows() * bids_for_each_row(problem);
    auction.restart();
    const double reached = auction.run(graph, epsilon, patience, context);
    if (reached == kInfinity) return std::nullopt;
    if (first) epsilon = reached;
    if (!profile.has_slack) continue;
    auction.swap_sides();
    if constexpr (Graph::kLazyEdges) reverse().refresh_all(auction.prices());
    auction.run(reverse(), epsilon, patience, context);
    auction.swap_sides();
    if constexpr (Graph::kLazyEdges) graph.refresh_all(auction.prices());
  }
  return std::vector<double>(auction.prices().begin(), auction.prices().end());
}

}  // namespace interlign::matching
