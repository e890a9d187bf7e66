#include "evidence/learn.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/groups.hpp"
#include "runtime/rows.hpp"

namespace interlign {
namespace {

constexpr int64_t kTile = 64;
constexpr int kProposalsPerWord = 6;
constexpr float kLeastCount = 2;
constexpr float kLeastSurprise = 6;  // In nats.

// Proposing costs the product of a pair's lengths, so it reads only this many words of each.
constexpr int64_t kWordsRead = 128;

// Sums are kept as integers, so that their order, and with it the thread count, cannot matter.
constexpr float kUnit = 1 << 16;

// The words of the paired documents, without their sounds.
struct PairedWords {
  std::vector<int32_t> ids;
  std::vector<int64_t> offsets{0};
  std::vector<int64_t> counts;  // By term.

  explicit PairedWords(const Side& side) : counts(side.bags.cols) {}

  void add(const Side& side, int64_t document) {
    for (const int32_t term : side.terms()[document]) {
      if (side.kinds[term] == kSound) continue;
      ids.push_back(term);
      ++counts[term];
      if (std::ssize(ids) - offsets.back() == kWordsRead) break;
    }
    offsets.push_back(std::ssize(ids));
  }

  ListsView view() const { return {ids, offsets}; }
};

std::vector<float> add_up(const std::vector<std::vector<int64_t>>& parts, size_t size) {
  std::vector<float> sums(size);
  for (size_t i = 0; i < size; ++i) {
    int64_t sum = 0;
    for (const auto& part : parts) sum += part.empty() ? 0 : part[i];
    sums[i] = static_cast<float>(sum) / kUnit;
  }
  return sums;
}

}  // namespace

Csr<float> propose_translations(Context& context, const Direction& direction) {
  PairedWords from(direction.from), to(direction.to);
  for (int64_t document = 0; document < std::ssize(direction.partners); ++document) {
    if (direction.partners[document] < 0) continue;
    from.add(direction.from, document);
    to.add(direction.to, direction.partners[document]);
  }
  context.poll();

  const Groups<int32_t> pairs_of(direction.from.bags.cols, [&](const auto& take) {
    for (int32_t pair = 0; pair < from.view().size(); ++pair) {
      for (const int32_t term : from.view()[pair]) take(term, pair);
    }
  });

  struct Proposal {
    float surprise;
    int32_t term;
    float share;
  };
  struct Scratch {
    std::vector<int32_t> together, seen;
    std::vector<Proposal> proposals;
  };
  PerWorker<Scratch> scratch(context, [&] {
    return Scratch{
        std::vector<int32_t>(to.counts.size()), std::vector<int32_t>(to.counts.size() + 1), {}};
  });

  return build_rows<float>(
      context, direction.from.bags.cols, direction.to.bags.cols, kTile / 4,
      [&](int64_t word, Csr<float>& out, int worker) {
        const float count = static_cast<float>(pairs_of[word].size());
        if (count < kLeastCount) return;
        auto& [together, seen, proposals] = scratch[worker];
        size_t seen_count = 0, company = 0;
        for (const int32_t pair : pairs_of[word]) {
          company += to.view()[pair].size();
          for (const int32_t term : to.view()[pair]) {
            seen[seen_count] = term;
            seen_count += together[term]++ == 0;
          }
        }
        proposals.clear();
        const float exposure = static_cast<float>(company) / static_cast<float>(to.ids.size());
        for (const int32_t term : std::span(seen).first(seen_count)) {
          const float both = static_cast<float>(std::exchange(together[term], 0));
          const float chance = exposure * static_cast<float>(to.counts[term]);
          if (both < kLeastCount || both < 2 * chance) continue;
          const float surprise = both * quick_log1p(both / chance - 1) - (both - chance);
          if (surprise < kLeastSurprise) continue;
          proposals.push_back({surprise, term, (both - chance) / count});
        }
        const auto last =
            proposals.begin() + std::min<int64_t>(kProposalsPerWord, std::ssize(proposals));
        std::partial_sort(
            proposals.begin(), last, proposals.end(), [](const auto& a, const auto& b) {
              return a.surprise != b.surprise ? a.surprise > b.surprise : a.term < b.term;
            });
        for (auto proposal = proposals.begin(); proposal != last; ++proposal) {
          out.indices.push_back(proposal->term);
          out.values.push_back(proposal->share);
        }
      });
}

ExpectedCounts count_translations(Context& context, const Direction& direction) {
  const size_t edge_count = direction.strengths.values.size();
  const size_t term_count = direction.from.bags.cols;
  std::vector<std::vector<int64_t>> edges(context.threads()), terms(context.threads());
  PerWorker<Prediction> predictions(context, [&] { return Prediction(direction); });

  context.parallel_tiles(
      std::ssize(direction.partners), kTile, [&](int64_t begin, int64_t end, int worker) {
        edges[worker].resize(edge_count);
        terms[worker].resize(term_count);
        for (int64_t document = begin; document < end; ++document) {
          if (direction.partners[document] < 0) continue;
          const float weight = direction.weights[document] * kUnit;
          for (const int32_t term : direction.from.terms()[document]) {
            terms[worker][term] += static_cast<int64_t>(weight);
          }
          predictions[worker].explain_partner(document, [&](int32_t, int64_t edge, float share) {
            edges[worker][edge] += static_cast<int64_t>(weight * share);
          });
        }
      });
  return {add_up(edges, edge_count), add_up(terms, term_count)};
}

}  // namespace interlign
