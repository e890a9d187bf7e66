#include "search/index.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "runtime/rows.hpp"

namespace interlign {
namespace {

constexpr int64_t kQueriesPerTile = 64;

struct Hit {
  float score;
  int32_t document;

  bool operator<(const Hit& other) const {
    return score != other.score ? score > other.score : document < other.document;
  }
};

// Priorities are compared by their leading bits: four levels to a power of two.
constexpr int kLevelShift = 21, kLevels = 1 << (31 - kLevelShift);

struct Walk {
  int level;
  float weight;
  std::span<const int32_t> postings;
};

}  // namespace

Index::Index(Context& context, ListsView documents, std::span<const float> scales, int64_t terms)
    : documents_(documents), scales_(scales), starts_(terms + 1) {
  // A counting sort. Each part of the collection fills its own stretch of every list.
  const int64_t parts = std::min(context.threads(), 8);
  std::vector<std::vector<int64_t>> cursors(parts);
  const auto each_entry = [&](int64_t part, auto&& visit) {
    const int64_t end = documents.size() * (part + 1) / parts;
    for (int64_t document = documents.size() * part / parts; document < end; ++document) {
      if (document % 4096 == 0) context.poll();
      if (scales[document] <= 0) continue;
      for (const int32_t term : documents[document]) visit(term, static_cast<int32_t>(document));
    }
  };
  context.parallel_for(parts, [&](int64_t part, int) {
    cursors[part].resize(terms);
    each_entry(part, [&](int32_t term, int32_t) { ++cursors[part][term]; });
  });
  for (int64_t term = 0; term < terms; ++term) {
    int64_t next = starts_[term];
    for (auto& cursor : cursors) next += std::exchange(cursor[term], next);
    starts_[term + 1] = next;
  }
  postings_.resize(starts_.back());
  context.parallel_for(parts, [&](int64_t part, int) {
    each_entry(part, [&](int32_t term, int32_t doc) { postings_[cursors[part][term]++] = doc; });
  });
}

class Index::Searcher {
 public:
  Searcher(const Index& index, const SearchOptions& options)
      : index_(index),
        options_(options),
        shortlist_(std::max(options.shortlist, options.results)),
        weights_(index.starts_.size() - 1),
        sums_(index.documents_.size()) {}

  std::span<const Hit> search(std::span<const int32_t> terms, const float* weights, int32_t begin,
                              int32_t end) {
    hits_.clear();
    bool exact = false;
    if (end - begin <= shortlist_) {
      for (int32_t document = begin; document < end; ++document) {
        if (index_.scales_[document] > 0) hits_.push_back({0, document});
      }
    } else {
      exact = plan_walks(terms, weights, begin, end);
      walk();
      keep_best(exact ? options_.results : shortlist_);
    }
    if (!exact) rescore(terms, weights);
    keep_best(options_.results);
    std::sort(hits_.begin(), hits_.end());
    return hits_;
  }

 private:
  // Chooses the lists that give the most weight for their length; true if that is all of them.
  bool plan_walks(std::span<const int32_t> terms, const float* weights, int32_t begin,
                  int32_t end) {
    walks_.clear();
    int64_t total = 0;
    for (size_t k = 0; k < terms.size(); ++k) {
      const int32_t* first = index_.postings_.data() + index_.starts_[terms[k]];
      const int32_t* last = index_.postings_.data() + index_.starts_[terms[k] + 1];
      if (begin > 0) first = std::lower_bound(first, last, begin);
      if (end < index_.documents_.size()) {
        last = std::lower_bound(first, first + std::min<int64_t>(last - first, end - begin), end);
      }
      if (first == last || !(weights[k] > 0)) continue;
      const float priority = weights[k] / static_cast<float>(last - first);
      const int level = static_cast<int>(std::bit_cast<uint32_t>(priority) >> kLevelShift);
      walks_.push_back({level, weights[k], {first, last}});
      total += last - first;
    }
    if (total <= options_.postings) return true;

    // A histogram of the priorities finds the last level that the budget reaches, without a sort.
    lengths_.fill(0);
    for (const Walk& walk : walks_) lengths_[walk.level] += std::ssize(walk.postings);
    int64_t left = options_.postings;
    int last = kLevels - 1;
    for (; lengths_[last] <= left; --last) left -= lengths_[last];
    size_t kept = 0;
    for (Walk walk : walks_) {
      if (walk.level == last) {
        // Part of a list is better than nothing, but would favour early documents beside others.
        if (left == options_.postings)
          walk.postings = walk.postings.first(std::min<size_t>(left, walk.postings.size()));
        if (std::ssize(walk.postings) > left) continue;
        left -= std::ssize(walk.postings);
      }
      if (walk.level >= last) walks_[kept++] = walk;
    }
    walks_.resize(kept);
    return false;
  }

  void walk() {
    size_t total = 0;
    for (const Walk& walk : walks_) {
      total += walk.postings.size();
      prefetch_list(walk.postings.data(), walk.postings.size());
    }
    if (touched_.size() <= total) touched_.resize(total + 1);

    float* const sums = sums_.data();
    int32_t* touched = touched_.data();
    for (const Walk& walk : walks_) {
      const float weight = walk.weight;
      for (const int32_t document : walk.postings) {
        const float sum = sums[document];
        *touched = document;
        touched += sum == 0;
        sums[document] = sum + weight;
      }
    }

    const float* const scales = index_.scales_.data();
    float floor = 0;
    for (const int32_t* document = touched_.data(); document != touched; ++document) {
      const float score = std::exchange(sums[*document], 0.0f) * scales[*document];
      if (score < floor) continue;
      hits_.push_back({score, *document});
      if (std::ssize(hits_) == 3 * shortlist_) {
        keep_best(shortlist_);
        floor = hits_.back().score;
      }
    }
  }

  void rescore(std::span<const int32_t> terms, const float* weights) {
    for (size_t k = 0; k < terms.size(); ++k) weights_[terms[k]] = weights[k];
    for (const Hit& hit : hits_) {
      const auto document = index_.documents_[hit.document];
      prefetch_list(document.data(), document.size());
    }
    for (Hit& hit : hits_) {
      const auto document = index_.documents_[hit.document];
      float sums[4] = {};
      size_t k = 0;
      for (; k + 4 <= document.size(); k += 4) {
        for (size_t lane = 0; lane < 4; ++lane) sums[lane] += weights_[document[k + lane]];
      }
      for (; k < document.size(); ++k) sums[0] += weights_[document[k]];
      hit.score = (sums[0] + sums[1] + sums[2] + sums[3]) * index_.scales_[hit.document];
    }
    for (const int32_t term : terms) weights_[term] = 0;
  }

  // Leaves the worst of those kept last.
  void keep_best(int64_t count) {
    if (std::ssize(hits_) <= count) return;
    std::nth_element(hits_.begin(), hits_.begin() + count - 1, hits_.end());
    hits_.resize(count);
  }

  const Index& index_;
  const SearchOptions& options_;
  int64_t shortlist_;
  std::vector<float> weights_, sums_;  // By term and by document; zero between queries.
  std::vector<Walk> walks_;
  std::array<int64_t, kLevels> lengths_{};
  std::vector<int32_t> touched_;
  std::vector<Hit> hits_;
};

Csr<float> Index::search(Context& context, CsrView<float> queries, Ranges ranges,
                         const SearchOptions& options) const {
  PerWorker<Searcher> searchers(context, [&] { return Searcher(*this, options); });
  const ListsView terms{queries.indices, queries.offsets};
  return build_rows<float>(context, queries.rows(), documents_.size(), kQueriesPerTile,
                           [&](int64_t row, Csr<float>& out, int worker) {
                             const float* weights = queries.values.data() + queries.offsets[row];
                             for (const Hit& hit : searchers[worker].search(
                                      terms[row], weights, ranges.begins[row], ranges.ends[row])) {
                               out.indices.push_back(hit.document);
                               out.values.push_back(hit.score);
                             }
                           });
}

}  // namespace interlign
