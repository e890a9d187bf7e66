#include "sentences/candidates.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "runtime/groups.hpp"
#include "runtime/rows.hpp"

namespace interlign::sentences {
namespace {

constexpr int64_t kSentencesPerTile = 512;
constexpr int64_t kPostingsPerSentence = 600;
constexpr int64_t kPostingsPerTerm = 150;
constexpr size_t kCandidatesPerSentence = 5;
constexpr float kLeastLift = 3;         // A term that gets no likelier than this is not looked up.
constexpr float kDiagonalPull = 1e-3f;  // Decides between copies of a sentence.

class Searcher {
 public:
  Searcher(const Pair& pair, const Groups<int32_t>& postings)
      : pair_(pair), postings_(postings), prediction_(pair[0], pair[1]), sums_(pair[1].size()) {}

  // Appends the best targets of a source sentence, with the evidence of their terms.
  void search(int32_t source, std::span<const float> unexplained, Csr<float>& out) {
    prediction_.set(source, source + 1);
    const float pull = kDiagonalPull / static_cast<float>(pair_[1].size());
    const auto diagonal = static_cast<int32_t>(int64_t{source} * pair_[1].size() / pair_[0].size());
    const auto reached = walk_postings(diagonal);

    const Length& length = pair_[0].lengths[source][0];
    // A short list of the best, kept in order.
    std::array<std::pair<float, int32_t>, kCandidatesPerSentence> best;
    best.fill({-std::numeric_limits<float>::infinity(), -1});
    for (const int32_t target : reached) {
      const float rank = std::exchange(sums_[target], 0.f) + unexplained[target] +
                         length_evidence(length, pair_[1].lengths[target][0]) -
                         pull * static_cast<float>(std::abs(target - diagonal));
      if (rank <= best.back().first) continue;
      best.back() = {rank, target};
      for (size_t k = best.size() - 1; k > 0 && best[k].first > best[k - 1].first; --k)
        std::swap(best[k], best[k - 1]);
    }
    for (const auto& [rank, target] : best) {
      if (target < 0) break;
      out.indices.push_back(target);
      out.values.push_back(prediction_.evidence(target));
    }
  }

 private:
  // The most telling terms go first. Of a long list, only the part near the diagonal is read.
  std::span<const int32_t> walk_postings(int32_t diagonal) {
    walks_.clear();
    size_t count = 0;
    int64_t wanted = 0, budget = kPostingsPerSentence;
    for (const int32_t term : prediction_.terms()) {
      const float lift = prediction_.lift(term);
      if (lift < kLeastLift) continue;
      walks_.emplace_back(lift, term);
      wanted += std::ssize(postings_[term]);
    }
    if (wanted > budget) std::sort(walks_.rbegin(), walks_.rend());
    for (const auto& [lift, term] : walks_) {
      auto list = postings_[term];
      if (std::ssize(list) > kPostingsPerTerm) {
        const int64_t middle = std::ranges::lower_bound(list, diagonal) - list.begin();
        const int64_t last = std::ssize(list) - kPostingsPerTerm;
        list = list.subspan(std::clamp<int64_t>(middle - kPostingsPerTerm / 2, 0, last),
                            kPostingsPerTerm);
      }
      const float weight = std::log(lift);
      for (const int32_t target : list) {
        reached_[count] = target;
        count += sums_[target] == 0;
        sums_[target] += weight;
      }
      if ((budget -= std::ssize(list)) < 0) break;
    }
    return std::span(reached_).first(count);
  }

  const Pair& pair_;
  const Groups<int32_t>& postings_;
  Prediction prediction_;
  std::vector<float> sums_;
  std::vector<std::pair<float, int32_t>> walks_;
  std::array<int32_t, kPostingsPerSentence + kPostingsPerTerm + 1> reached_;
};

}  // namespace

std::vector<Candidate> find_candidates(Context& context, const Pair& pair, const Model& model) {
  const Document &source = pair[0], &target = pair[1];
  const Groups<int32_t> postings(std::ssize(target.miss), [&](auto&& visit) {
    for (int32_t j = 0; j < target.size(); ++j) {
      for (const int32_t term : target[j]) visit(term, j);
    }
  });
  const Prediction nothing(source, target);
  std::vector<float> unexplained(target.size());
  for (int32_t j = 0; j < target.size(); ++j) unexplained[j] = nothing.evidence(j);

  PerWorker<Searcher> searchers(context, [&] { return Searcher(pair, postings); });
  const auto found =
      build_rows<float>(context, source.size(), target.size(), kSentencesPerTile,
                        [&](int64_t i, Csr<float>& out, int worker) {
                          searchers[worker].search(static_cast<int32_t>(i), unexplained, out);
                        });
  std::vector<Candidate> candidates;
  candidates.reserve(found.indices.size());
  for (int32_t i = 0; i < source.size(); ++i) {
    for (int64_t k = found.offsets[i]; k < found.offsets[i + 1]; ++k)
      candidates.push_back({i, found.indices[k], found.values[k]});
  }

  const Groups<int32_t> by_target(target.size(), [&](auto&& visit) {
    for (int32_t k = 0; k < std::ssize(candidates); ++k) visit(candidates[k].target, k);
  });
  PerWorker<Prediction> predictions(context, [&] { return Prediction(target, source); });
  context.parallel_tiles(
      target.size(), kSentencesPerTile, [&](int64_t begin, int64_t end, int worker) {
        Prediction& prediction = predictions[worker];
        for (auto j = static_cast<int32_t>(begin); j < end; ++j) {
          prediction.set(j, j + 1);
          for (const int32_t k : by_target[j]) {
            auto& [i, _, evidence] = candidates[k];
            evidence = kEachDirection * (evidence + prediction.evidence(i)) +
                       length_evidence(source.lengths[i][0], target.lengths[j][0]) +
                       model.endings(source.shapes[i], target.shapes[j]);
          }
        }
      });
  return candidates;
}

std::vector<Candidate> chain_anchors(const std::vector<Candidate>& candidates, const Pair& pair) {
  struct Chain {
    double weight = 0;
    int64_t last = -1;
  };
  // A Fenwick tree of the best chain that ends before each target.
  std::vector<Chain> tree(pair[1].size() + 1);
  const auto best_before = [&](int32_t target) {
    Chain best;
    for (int32_t node = target; node > 0; node &= node - 1) {
      if (tree[node].weight > best.weight) best = tree[node];
    }
    return best;
  };

  const double chance = std::log(pair[1].size() + 1.0);
  std::vector<Chain> before(candidates.size());
  for (int64_t begin = 0, end = 0; begin < std::ssize(candidates); begin = end) {
    while (end < std::ssize(candidates) && candidates[end].source == candidates[begin].source)
      ++end;
    for (int64_t k = begin; k < end; ++k) {
      if (candidates[k].evidence > chance) before[k] = best_before(candidates[k].target);
    }
    for (int64_t k = begin; k < end; ++k) {
      if (candidates[k].evidence <= chance) continue;
      const Chain chain{before[k].weight + candidates[k].evidence - chance, k};
      for (int32_t node = candidates[k].target + 1; node < std::ssize(tree); node += node & -node) {
        if (chain.weight > tree[node].weight) tree[node] = chain;
      }
    }
  }
  std::vector<Candidate> anchors;
  for (int64_t k = best_before(pair[1].size()).last; k >= 0; k = before[k].last)
    anchors.push_back(candidates[k]);
  std::ranges::reverse(anchors);
  return anchors;
}

}  // namespace interlign::sentences
