#include "lexicon/em.hpp"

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
constexpr float kLeastLlr = 6;  // In nats.

// Proposing costs the product of a pair's lengths, so it reads only this many words of each.
constexpr int64_t kWordsRead = 128;

// Sums are kept as integers, so that their order, and with it the thread count, cannot matter.
constexpr float kUnit = 1 << 16;

// The words of the paired documents, without their sounds.
struct PairedWords {
  std::vector<int32_t> ids;
  std::vector<int64_t> offsets{0};
  std::vector<int64_t> counts;  // By term.

  explicit PairedWords(const TermBags& side) : counts(side.bags.cols) {}

  void add(const TermBags& side, int64_t document) {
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

Csr<float> propose_translations(Context& context, const TranslationTable& table) {
  PairedWords from(table.from), to(table.to);
  for (int64_t document = 0; document < std::ssize(table.partners); ++document) {
    if (table.partners[document] < 0) continue;
    from.add(table.from, document);
    to.add(table.to, table.partners[document]);
  }
  context.poll();

  const Groups<int32_t> pairs_of(table.from.bags.cols, [&](const auto& take) {
    for (int32_t pair = 0; pair < from.view().size(); ++pair) {
      for (const int32_t term : from.view()[pair]) take(term, pair);
    }
  });

  struct Proposal {
    float llr;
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
      context, table.from.bags.cols, table.to.bags.cols, kTile / 4,
      [&](int64_t word, Csr<float>& out, int worker) {
        const float count = static_cast<float>(pairs_of[word].size());
        if (count < kLeastCount) return;
        auto& [together, seen, proposals] = scratch[worker];
        size_t seen_count = 0, context_words = 0;
        for (const int32_t pair : pairs_of[word]) {
          context_words += to.view()[pair].size();
          for (const int32_t term : to.view()[pair]) {
            seen[seen_count] = term;
            seen_count += together[term]++ == 0;
          }
        }
        proposals.clear();
        const float exposure =
            static_cast<float>(context_words) / static_cast<float>(to.ids.size());
        for (const int32_t term : std::span(seen).first(seen_count)) {
          const float both = static_cast<float>(std::exchange(together[term], 0));
          const float chance = exposure * static_cast<float>(to.counts[term]);
          if (both < kLeastCount || both < 2 * chance) continue;
          const float llr = both * quick_log1p(both / chance - 1) - (both - chance);
          if (llr < kLeastLlr) continue;
          proposals.push_back({llr, term, (both - chance) / count});
        }
        const auto last =
            proposals.begin() + std::min<int64_t>(kProposalsPerWord, std::ssize(proposals));
        std::partial_sort(proposals.begin(), last, proposals.end(),
                          [](const auto& a, const auto& b) {
                            return a.llr != b.llr ? a.llr > b.llr : a.term < b.term;
                          });
        for (auto proposal = proposals.begin(); proposal != last; ++proposal) {
          out.indices.push_back(proposal->term);
          out.values.push_back(proposal->share);
        }
      });
}

ExpectedCounts count_translations(Context& context, const TranslationTable& table) {
  const size_t edge_count = table.probabilities.values.size();
  const size_t term_count = table.from.bags.cols;
  std::vector<std::vector<int64_t>> edges(context.threads()), terms(context.threads());
  PerWorker<Prediction> predictions(context, [&] { return Prediction(table); });

  context.parallel_tiles(
      std::ssize(table.partners), kTile, [&](int64_t begin, int64_t end, int worker) {
        edges[worker].resize(edge_count);
        terms[worker].resize(term_count);
        for (int64_t document = begin; document < end; ++document) {
          if (table.partners[document] < 0) continue;
          const float weight = table.weights[document] * kUnit;
          for (const int32_t term : table.from.terms()[document]) {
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
