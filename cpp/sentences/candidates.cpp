#include "sentences/candidates.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "runtime/groups.hpp"
#include "runtime/rows.hpp"
#include "sentences/segment.hpp"

namespace interlign::sentences {
namespace {

constexpr int64_t kSentencesPerTile = 512;
constexpr int64_t kPostingsPerSentence = 600;
constexpr int64_t kPostingsPerTerm = 150;
constexpr size_t kCandidatesPerSentence = 5;
constexpr float kLeastLift = 3;         // A term that gets no likelier than this is not looked up.
constexpr float kBeam = 14;             // A candidate this far behind the best is dropped.
constexpr float kDiagonalPull = 1e-3f;  // Decides between copies of a sentence.

class Searcher {
 public:
  Searcher(const Document& from, const Document& to, const Groups<int32_t>& postings)
      : from_(from), to_(to), postings_(postings), prediction_(from, to), sums_(to.size()) {}

  // Appends the best partners of a sentence, with the evidence of their terms.
  void search(int32_t query, std::span<const float> unexplained, Csr<float>& out) {
    prediction_.set(query, query + 1);
    const float pull = kDiagonalPull / static_cast<float>(to_.size());
    const auto diagonal = static_cast<int32_t>(int64_t{query} * to_.size() / from_.size());
    const LogLength length = from_.lengths[query];
    std::array<std::pair<float, int32_t>, kCandidatesPerSentence> best;  // In order.
    best.fill({-std::numeric_limits<float>::infinity(), -1});
    float bar = best.back().first;
    for (const int32_t found : walk_postings(diagonal)) {
      const float rank = std::exchange(sums_[found], 0.f) + unexplained[found] +
                         length_evidence(length, to_.lengths[found]) -
                         pull * static_cast<float>(std::abs(found - diagonal));
      if (rank <= bar) continue;
      best.back() = {rank, found};
      for (size_t k = best.size() - 1; k > 0 && best[k].first > best[k - 1].first; --k)
        std::swap(best[k], best[k - 1]);
      bar = std::max(best.back().first, std::min(best.front().first, kBeam) - kBeam);
    }
    for (const auto& [rank, found] : best) {
      if (found < 0 || rank < bar) break;
      out.indices.push_back(found);
      out.values.push_back(prediction_.evidence(to_[found]));
    }
  }

 private:
  // The most telling terms go first. Of a long list, only the part near the diagonal is read.
  std::span<const int32_t> walk_postings(int32_t diagonal) {
    walks_.resize(prediction_.terms().size());
    size_t count = 0, telling = 0;
    int64_t wanted = 0, budget = kPostingsPerSentence;
    for (const int32_t term : prediction_.terms()) {
      const float lift = prediction_.lift(term);
      walks_[telling] = {lift, term};
      telling += lift >= kLeastLift;
      wanted += (lift >= kLeastLift) * to_.counts[term];
    }
    walks_.resize(telling);
    if (wanted > budget) std::sort(walks_.rbegin(), walks_.rend());
    for (const auto& [lift, term] : walks_) {
      auto list = postings_[term];
      if (std::ssize(list) > kPostingsPerTerm) {
        const int64_t middle = std::ranges::lower_bound(list, diagonal) - list.begin();
        const int64_t last = std::ssize(list) - kPostingsPerTerm;
        list = list.subspan(std::clamp<int64_t>(middle - kPostingsPerTerm / 2, 0, last),
                            kPostingsPerTerm);
      }
      const float weight = fast_log(lift);
      for (const int32_t found : list) {
        reached_[count] = found;
        count += sums_[found] == 0;
        sums_[found] += weight;
      }
      if ((budget -= std::ssize(list)) < 0) break;
    }
    return std::span(reached_).first(count);
  }

  const Document &from_, &to_;
  const Groups<int32_t>& postings_;
  BagPrediction prediction_;
  std::vector<float> sums_;
  std::vector<std::pair<float, int32_t>> walks_;
  std::array<int32_t, kPostingsPerSentence + kPostingsPerTerm + 1> reached_;
};

// Adds the evidence of the other side's terms, as `side` predicts them.
void add_direction(Context& context, std::vector<Candidate>& candidates, const DocumentPair& pair,
                   int side) {
  const Document &from = pair[side], &to = pair[1 - side];
  const Groups<int32_t> groups(from.size(), [&](auto&& visit) {
    for (int32_t k = 0; k < std::ssize(candidates); ++k)
      visit(side ? candidates[k].target : candidates[k].source, k);
  });
  PerWorker<BagPrediction> predictions(context, [&] { return BagPrediction(from, to); });
  context.parallel_tiles(
      from.size(), kSentencesPerTile, [&](int64_t begin, int64_t end, int worker) {
        BagPrediction& prediction = predictions[worker];
        for (auto i = static_cast<int32_t>(begin); i < end; ++i) {
          if (!groups[i].empty()) prediction.set(i, i + 1);
          for (const int32_t k : groups[i]) {
            Candidate& one = candidates[k];
            one.evidence += prediction.evidence(to[side ? one.source : one.target]);
          }
        }
      });
}

// From the sum of both directions to the whole evidence.
void add_surface(std::vector<Candidate>& candidates, const DocumentPair& pair,
                 const SentenceModel& model) {
  for (auto& [i, j, evidence] : candidates) {
    evidence = kEachDirection * evidence + length_evidence(pair[0].lengths[i], pair[1].lengths[j]) +
               model.endings(ending_of(pair[0].shapes[i]), ending_of(pair[1].shapes[j]));
  }
}

}  // namespace

std::vector<Candidate> find_candidates(Context& context, const DocumentPair& pair,
                                       const SentenceModel& model) {
  const int side = pair[1].size() < pair[0].size();
  const Document &from = pair[side], &to = pair[1 - side];
  const Groups<int32_t> postings(std::ssize(to.miss), [&](auto&& visit) {
    for (int32_t j = 0; j < to.size(); ++j) {
      for (const int32_t term : to[j]) visit(term, j);
    }
  });
  const BagPrediction nothing(from, to);
  std::vector<float> unexplained(to.size());
  for (int32_t j = 0; j < to.size(); ++j) unexplained[j] = nothing.evidence(to[j]);

  PerWorker<Searcher> searchers(context, [&] { return Searcher(from, to, postings); });
  const auto found =
      build_rows<float>(context, from.size(), to.size(), kSentencesPerTile,
                        [&](int64_t i, Csr<float>& out, int worker) {
                          searchers[worker].search(static_cast<int32_t>(i), unexplained, out);
                        });
  Groups<Candidate> by_source(pair[0].size(), [&](auto&& visit) {
    for (int32_t i = 0; i < from.size(); ++i) {
      for (int64_t k = found.offsets[i]; k < found.offsets[i + 1]; ++k) {
        const int32_t j = found.indices[k];
        visit(side ? j : i, Candidate{side ? j : i, side ? i : j, found.values[k]});
      }
    }
  });
  add_direction(context, by_source.items, pair, 1 - side);
  add_surface(by_source.items, pair, model);
  return std::move(by_source.items);
}

void score_candidates(Context& context, std::vector<Candidate>& candidates,
                      const DocumentPair& pair, const SentenceModel& model) {
  for (Candidate& candidate : candidates) candidate.evidence = 0;
  for (const int side : {0, 1}) add_direction(context, candidates, pair, side);
  add_surface(candidates, pair, model);
}

std::vector<Candidate> chain_anchors(const std::vector<Candidate>& candidates,
                                     const DocumentPair& pair) {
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

  const double chance = std::log(std::max(pair[0].size(), pair[1].size()) + 1.0);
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

std::vector<Candidate> one_to_one(std::vector<Candidate> candidates, const DocumentPair& pair) {
  // Of copies of a sentence, the earliest go together.
  std::ranges::sort(candidates, {},
                    [](const Candidate& c) { return std::tuple(-c.evidence, c.source, c.target); });
  std::vector<Candidate> chosen;
  std::vector<bool> sources(pair[0].size()), targets(pair[1].size());
  for (const Candidate& candidate : candidates) {
    if (sources[candidate.source] || targets[candidate.target]) continue;
    sources[candidate.source] = targets[candidate.target] = true;
    chosen.push_back(candidate);
  }
  return chosen;
}

}  // namespace interlign::sentences
