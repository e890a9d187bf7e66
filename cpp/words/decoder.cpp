#include "words/decoder.hpp"

#include <iterator>
#include <limits>
#include <numeric>

#include "matching/fertility.hpp"

namespace interlign::words {
namespace {

constexpr int kTile = 256;
constexpr int kLongestChain = 12;
constexpr int kMostLosses = 3;  // Flips in a chain that lose, other than by excess fertility.
constexpr double kLeastGain = 1e-7;
// The cost of a link past the greatest fertility. A chain may take one, to drop another next.
constexpr double kForbidden = 1e7;

// Calls visit(first, second, pattern) for the edges of one sentence, numbered from 0.
template <class Visit>
void for_each_pair(std::span<const int32_t> sources, std::span<const int32_t> targets,
                   const Visit& visit) {
  const int count = static_cast<int>(sources.size());
  int below = 0;
  for (int e = 0; e < count; ++e) {
    const int i = sources[e], j = targets[e];
    if (e + 1 < count && sources[e + 1] == i && targets[e + 1] == j + 1) visit(e, e + 1, kOneToTwo);
    while (below < count && std::pair(sources[below], targets[below]) < std::pair(i + 1, j - 1))
      ++below;
    for (int f = below; f < count && sources[f] == i + 1 && targets[f] <= j + 1; ++f) {
      visit(e, f, targets[f] < j ? kInvertedPair : targets[f] == j ? kTwoToOne : kMonotonePair);
    }
  }
}

class Search {
 public:
  void solve(const SentencePair& pair, std::span<const int32_t> sources,
             std::span<const int32_t> targets, std::span<const float> scores,
             const BothSides<WordPotentials>& terms, uint8_t* chosen) {
    build(pair, sources, targets, scores, terms);
    settle();
    if (!open_.empty()) start_from_flow(pair[0].size(), pair[1].size());
    // With no bonus at stake, the flow is the optimum.
    if (std::ranges::any_of(open_, [&](int e) { return edges_[e].open_bonus > kLeastGain; })) {
      index_competitors();
      for (bool improved = true; improved;) {
        improved = false;
        for (const int seed : open_) improved |= is_promising(seed) && try_chain(seed);
      }
    }
    for (const Edge& edge : edges_) *chosen++ = edge.on;
  }

 private:
  struct Partner {
    int edge;
    double bonus;
  };
  struct Edge {
    BothSides<int> nodes;
    double score;       // With the bonuses of the partners that are on.
    double open_bonus;  // The bonuses of the partners that are open.
    double best_bonus;
    bool on, open, locked;
    int partner_count;
    std::array<Partner, 8> partners;

    std::span<const Partner> all_partners() const {
      return std::span(partners).first(partner_count);
    }
  };
  // A token: those of the source, then those of the target.
  struct Node {
    const float* fertility_costs;
    int degree;
    int open;
  };

  // What a node pays for one more link when it has `degree` of them.
  double cost(int node, int degree) const {
    return degree == 0           ? 0
           : degree < fertility_ ? nodes_[node].fertility_costs[degree - 1]
                                 : kForbidden;
  }

  void build(const SentencePair& pair, std::span<const int32_t> sources,
             std::span<const int32_t> targets, std::span<const float> scores,
             const BothSides<WordPotentials>& terms) {
    fertility_ = static_cast<int>(terms[0].fertility_costs.cols) + 1;
    nodes_.clear();
    for (int side = 0; side < 2; ++side) {
      for (int k = 0; k < pair[side].size(); ++k) {
        nodes_.push_back({terms[side].fertility_costs.row(pair[side].word(k)), 0, 0});
      }
    }
    edges_.resize(scores.size());
    open_.resize(scores.size());
    std::iota(open_.begin(), open_.end(), 0);
    for (const int e : open_) {
      Edge& edge = edges_[e];
      edge.nodes = {sources[e], pair[0].size() + targets[e]};
      edge.score = scores[e];
      edge.open_bonus = edge.best_bonus = edge.partner_count = 0;
      edge.on = edge.locked = false;
      edge.open = true;
      for (const int node : edge.nodes) ++nodes_[node].open;
    }
    for_each_pair(sources, targets, [&](int first, int second, Pattern pattern) {
      const double bonus = terms[0].bonuses(pair[0].word(sources[first]), pattern) +
                           terms[1].bonuses(pair[1].word(targets[first]), pattern);
      for (const auto& [e, other] : {std::pair(first, second), std::pair(second, first)}) {
        edges_[e].partners[edges_[e].partner_count++] = {other, bonus};
        edges_[e].open_bonus += bonus;
        edges_[e].best_bonus = std::max(edges_[e].best_bonus, bonus);
      }
    });
  }

  void flip(int e) {
    Edge& edge = edges_[e];
    edge.on = !edge.on;
    const int change = edge.on ? 1 : -1;
    for (const int node : edge.nodes) nodes_[node].degree += change;
    for (const auto [other, bonus] : edge.all_partners()) edges_[other].score += change * bonus;
  }

  double gain(int e) const {
    const Edge& edge = edges_[e];
    double value = edge.score;
    for (const int node : edge.nodes) value -= cost(node, nodes_[node].degree - edge.on);
    return edge.on ? -value : value;
  }

  // Decides the edges that lose at best or gain at worst. Most sentences leave none open.
  void settle() {
    const auto settled = [&](int e) {
      Edge& edge = edges_[e];
      double at_worst = edge.score;
      for (const int node : edge.nodes)
        at_worst -= cost(node, nodes_[node].degree + nodes_[node].open - 1);
      if (at_worst > 0) {
        flip(e);
      } else if (gain(e) + edge.open_bonus > 0) {
        return false;
      }
      edge.open = false;
      for (const int node : edge.nodes) --nodes_[node].open;
      for (const auto [other, bonus] : edge.all_partners()) edges_[other].open_bonus -= bonus;
      return true;
    };
    while (std::erase_if(open_, settled) > 0) {
    }
  }

  void start_from_flow(int rows, int columns) {
    flow_edges_.clear();
    for (const int e : open_) {
      flow_edges_.push_back({edges_[e].nodes[0], edges_[e].nodes[1] - rows, -edges_[e].score});
    }
    flow_costs_.clear();
    for (int node = 0; node < rows + columns; ++node) {
      for (int more = 0; more < fertility_; ++more) {
        const int degree = nodes_[node].degree + more;
        flow_costs_.push_back(degree < fertility_ ? cost(node, degree)
                                                  : std::numeric_limits<double>::infinity());
      }
    }
    const double* fertility_costs = flow_costs_.data();
    for (const int k : matcher_.solve(flow_edges_, {fertility_costs, rows, fertility_},
                                      {fertility_costs + rows * fertility_, columns, fertility_})) {
      flip(open_[k]);
    }
  }

  // Lists the open edges of each node.
  void index_competitors() {
    competitor_ends_.clear();
    int total = 0;
    for (const Node& node : nodes_)
      competitor_ends_.push_back(std::exchange(total, total + node.open));
    competitors_.resize(total);
    for (const int e : open_) {
      for (const int node : edges_[e].nodes) competitors_[competitor_ends_[node]++] = e;
    }
  }

  // Chains pass over an edge that even two more partners would not make worth having.
  bool is_promising(int e) const {
    const Edge& edge = edges_[e];
    return edge.open && !edge.locked && (edge.on || edge.score + 2 * edge.best_bonus > 0);
  }

  // Flips `seed`, then again and again the best edge that the chain has touched, and keeps the best
  // beginning of the chain.
  bool try_chain(int seed) {
    chain_.clear();
    touched_.clear();
    double total = 0, best = kLeastGain;
    size_t best_length = 0;
    int losses = 0;
    for (int next = seed; next >= 0 && chain_.size() < kLongestChain;) {
      const double step = gain(next);
      total += step;
      flip(next);
      edges_[next].locked = true;
      chain_.push_back(next);
      if (total > best) {
        best = total;
        best_length = chain_.size();
      }
      losses += step < 0 && step > -kForbidden / 2;
      if (losses > kMostLosses) break;
      for (const Partner& partner : edges_[next].all_partners()) {
        if (is_promising(partner.edge)) touched_.push_back(partner.edge);
      }
      for (const int node : edges_[next].nodes) {
        const auto end = competitors_.begin() + competitor_ends_[node];
        std::copy_if(end - nodes_[node].open, end, std::back_inserter(touched_),
                     [&](int e) { return is_promising(e); });
      }
      next = -1;
      double best_gain = -std::numeric_limits<double>::infinity();
      for (const int e : touched_) {
        if (!edges_[e].locked && gain(e) > best_gain) {
          best_gain = gain(e);
          next = e;
        }
      }
    }
    for (const int e : chain_) edges_[e].locked = false;
    for (const int e : std::span(chain_).subspan(best_length)) flip(e);
    return best_length > 0;
  }

  int fertility_ = 1;
  std::vector<Edge> edges_;
  std::vector<Node> nodes_;
  std::vector<int> open_, competitors_, competitor_ends_, chain_, touched_;
  matching::FertilityMatcher matcher_;
  std::vector<matching::Edge> flow_edges_;
  std::vector<double> flow_costs_;
};

}  // namespace

std::vector<EdgePair> neighbouring_edges(const EdgeView& edges) {
  std::vector<EdgePair> pairs;
  for (size_t sentence = 0; sentence + 1 < edges.offsets.size(); ++sentence) {
    const auto begin = static_cast<int32_t>(edges.offsets[sentence]);
    const auto count = edges.offsets[sentence + 1] - begin;
    for_each_pair(edges.sources.subspan(begin, count), edges.targets.subspan(begin, count),
                  [&](int first, int second, Pattern pattern) {
                    pairs.push_back({begin + first, begin + second, pattern});
                  });
  }
  return pairs;
}

std::vector<uint8_t> decode(const Bitext& bitext, const EdgeView& edges,
                            std::span<const float> scores, const BothSides<WordPotentials>& terms,
                            Context& context) {
  std::vector<uint8_t> chosen(scores.size());
  context.parallel_tiles(bitext.size(), kTile, [&](int64_t first, int64_t last, int) {
    Search search;
    for (int64_t sentence = first; sentence < last; ++sentence) {
      context.poll();
      const int64_t begin = edges.offsets[sentence], count = edges.offsets[sentence + 1] - begin;
      search.solve(bitext[sentence], edges.sources.subspan(begin, count),
                   edges.targets.subspan(begin, count), scores.subspan(begin, count), terms,
                   chosen.data() + begin);
    }
  });
  return chosen;
}

}  // namespace interlign::words
