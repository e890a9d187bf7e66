#include "documents/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/memory.hpp"

namespace interlign {
namespace {

constexpr int kSweeps = 16;
constexpr size_t kEdgesPerPart = 1 << 16, kMostParts = 8;
constexpr float kLargestEvidence = 30;

// Other blocks' share of pairs counts as up to so many documents of a block's own.
constexpr double kPooledDocuments = 4;

// A beta-binomial prior on how many documents of a block's smaller side have a partner.
class Priors {
 public:
  explicit Priors(const EdgeList& edges) {
    for (const int side : {0, 1}) {
      for (const size_t block : side ? edges.col_blocks : edges.row_blocks) {
        if (block >= blocks_.size()) blocks_.resize(block + 1);
        ++blocks_[block].sizes[side];
      }
    }
    for (Block& block : blocks_) {
      if (block.sizes[0] > block.sizes[1]) std::swap(block.sizes[0], block.sizes[1]);
      block.pairs = block.sizes[0] / 2;
    }
  }

  void count(int32_t block, double pairs) { blocks_[block].pairs += pairs; }
  double odds(int32_t block) const { return blocks_[block].odds; }
  double earlier_odds(int32_t block) const { return blocks_[block].earlier; }

  // Uses up the counts. With k pairs among the other n - 1 documents, and m on the larger side,
  // the odds of one given pair are (k + a) / ((n - 1 - k + b) (m - k)).
  void update(ShareConfig config) {
    double documents = 0, pairs = 0;
    for (Block& block : blocks_) {
      documents += block.sizes[0];
      pairs += block.pairs = std::min(block.pairs, block.sizes[0]);
    }
    for (Block& block : blocks_) {
      const auto [n, m] = block.sizes;
      if (n == 0) continue;
      const double others = documents - n, share = (pairs - block.pairs + 0.5) / (others + 1);
      const double weight = 1 + kPooledDocuments * others / (others + 20);
      const double k = std::exchange(block.pairs, 0) * (n - 1) / n;
      const double doubted = config.doubted * std::min(n, config.large),
                   assumed = config.assumed * std::max(n - config.large, 0.0);
      const double credible = (k < doubted ? k * (1 + k / doubted) / 2 : k) + assumed;
      const double odds =
          (credible + weight * share) / ((n - 1 - k + weight * (1 - share)) * (m - k));
      block.earlier = std::exchange(block.odds, odds);
    }
  }

 private:
  struct Block {
    double sizes[2] = {}, pairs = 0, odds = 0, earlier = 0;
  };
  std::vector<Block> blocks_;
};

// Fixed stretches of whole rows, so that sums do not depend on the number of threads.
std::vector<size_t> cut_into_parts(std::span<const int32_t> rows) {
  const size_t parts = std::min(rows.size() / kEdgesPerPart + 1, kMostParts);
  std::vector<size_t> bounds;
  for (size_t part = 0; part < parts && !rows.empty(); ++part) {
    const int32_t row = rows[rows.size() * part / parts];
    bounds.push_back(std::ranges::lower_bound(rows, row) - rows.begin());
  }
  bounds.push_back(rows.size());
  return bounds;
}

// The chance that a node is free for one edge, given what its edges claim of it.
double free_for(double claim, double all_claims, double prior) {
  return 1 / (1 + prior * std::max(all_claims - claim, 0.0));
}

}  // namespace

std::vector<double> pair_odds(Context& context, const EdgeList& edges,
                              std::span<const float> evidence, ShareConfig config) {
  const int64_t col_count = std::ssize(edges.col_blocks);
  const std::vector<size_t> bounds = cut_into_parts(edges.rows);
  const int64_t parts = std::ssize(bounds) - 1;
  const auto each_edge = [&](auto&& visit) {
    context.parallel_for(parts, [&](int64_t part, int) {
      for (size_t k = bounds[part]; k < bounds[part + 1]; ++k) visit(k);
    });
  };
  WorkVector<float> ratios(evidence.size());
  std::vector<double> claims(evidence.size());  // Of each edge on its column.
  each_edge([&](size_t k) { ratios[k] = std::exp(std::min(evidence[k], kLargestEvidence)); });
  std::vector<double> totals(col_count);
  std::vector<std::vector<double>> part_totals(parts);

  Priors priors(edges);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    priors.update(config);
    context.parallel_for(parts, [&](int64_t part, int) {
      std::vector<double>& sums = part_totals[part];
      sums.assign(col_count, 0);
      for (size_t first = bounds[part], k = first; first < bounds[part + 1]; first = k) {
        const int32_t block = edges.row_blocks[edges.rows[first]];
        const double prior = priors.odds(block), earlier = priors.earlier_odds(block);
        double on_row = 0;
        for (; k < bounds[part + 1] && edges.rows[k] == edges.rows[first]; ++k) {
          on_row += claims[k] = ratios[k] * free_for(claims[k], totals[edges.cols[k]], earlier);
        }
        for (size_t j = first; j < k; ++j) {
          sums[edges.cols[j]] += claims[j] = ratios[j] * free_for(claims[j], on_row, prior);
        }
      }
    });
    for (int64_t col = 0; col < col_count; ++col) {
      totals[col] = 0;
      for (const auto& sums : part_totals) totals[col] += sums[col];
      const double odds = priors.odds(edges.col_blocks[col]) * totals[col];
      priors.count(edges.col_blocks[col], odds / (1 + odds));
    }
  }
  each_edge([&](size_t k) {
    const double prior = priors.odds(edges.col_blocks[edges.cols[k]]);
    claims[k] *= prior * free_for(claims[k], totals[edges.cols[k]], prior);
  });
  return claims;
}

void leading_scores(std::span<const int32_t> nodes, std::span<const float> scores, float floor,
                    MatrixView<float> leaders) {
  std::fill_n(leaders.data, leaders.rows * leaders.cols, floor);
  for (size_t k = 0; k < nodes.size(); ++k) {
    float score = scores[k];
    for (float& leader : std::span(leaders.row(nodes[k]), leaders.cols)) {
      const float lesser = std::min(leader, score);
      leader = std::max(leader, score);
      score = lesser;
    }
  }
}

}  // namespace interlign
