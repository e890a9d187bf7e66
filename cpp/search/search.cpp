#include "search/search.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "runtime/rows.hpp"

namespace interlign::search {
namespace {

constexpr int64_t kQueriesPerTile = 64;

// The sums of this many documents stay in a core's own cache.
constexpr int32_t kSegment = 256 * kBlock;

// Costs, counted in postings: of starting on a term, and of a block of a bitmap.
constexpr int64_t kTermCost = 30, kBlockCost = 3;

// A scan of all documents costs about as much as visiting this share of them a second time. It is
// not worth that for bitmaps with less than the other share of a pruned query's gain.
constexpr double kSparseShare = 0.1, kLeastBitmapGain = 0.1;
constexpr int32_t kLeastSparse = 64 * kBlock;

// Priorities are compared by their leading bits: four levels to a power of two.
constexpr int kLevelShift = 21, kLevels = 1 << (31 - kLevelShift);

struct Hit {
  float score;
  int32_t docno;

  bool operator<(const Hit& other) const {
    return score != other.score ? score > other.score : docno < other.docno;
  }
};

// Leaves the worst of those kept last.
void keep_top(std::vector<Hit>& hits, int64_t count) {
  if (std::ssize(hits) <= count) return;
  std::nth_element(hits.begin(), hits.begin() + count - 1, hits.end());
  hits.resize(count);
}

// A query pruned to its budget by probability * weight / cost (a greedy knapsack), with weights
// quantised so that their sum fits 16 bits.
class QueryPlan {
 public:
  struct PostingCursor {
    const int32_t *next, *end;
    uint16_t weight;
    const int32_t* earlier = nullptr;  // Where the last segment began.
  };

  void make(const Index& index, const Queries& queries, int64_t row, int32_t begin, int32_t end,
            int64_t budget) {
    list_terms(index, queries, row, begin, end);
    const size_t listed = terms_.size();
    prune(budget);
    choose_mode(end - begin, terms_.size() < listed ? kLeastBitmapGain : 0);
    quantise();
  }

  // Whether to visit only the documents of the postings. There are no bitmaps then.
  bool is_sparse() const { return sparse_; }

  BitmapTerms bitmaps() const {
    return {bitmaps_.data(), bitmap_weights_.data(), static_cast<int>(bitmaps_.size()), unit_};
  }
  std::span<PostingCursor> cursors() { return cursors_; }

 private:
  struct Term {
    const uint8_t* bitmap;
    std::span<const int32_t> postings;
    float weight, gain;  // The gain is probability * weight.
    int level;
    int64_t cost;
  };

  void list_terms(const Index& index, const Queries& queries, int64_t row, int32_t begin,
                  int32_t end) {
    terms_.clear();
    const CsrView<QueryTerm>& query = queries.terms;
    for (const int32_t term : ListsView{query.indices, query.offsets}[row])
      index.prefetch_term(term);
    for (int64_t k = query.offsets[row]; k < query.offsets[row + 1]; ++k) {
      const auto [weight, probability] = query.values[k];
      if (!(weight > 0)) continue;
      Term term{index.bitmap(query.indices[k]), {}, weight, probability * weight, 0, kTermCost};
      if (term.bitmap) {
        term.cost += kBlockCost * ((end - begin) / kBlock + 1);
      } else {
        const auto all = index.postings(query.indices[k]);
        const auto first = begin > 0 ? std::ranges::lower_bound(all, begin) : all.begin();
        term.postings = {first,
                         end < index.size() ? std::lower_bound(first, all.end(), end) : all.end()};
        if (term.postings.empty()) continue;
        term.cost += std::ssize(term.postings);
      }
      const float priority = term.gain / static_cast<float>(term.cost);
      term.level = static_cast<int>(std::bit_cast<uint32_t>(priority) >> kLevelShift) % kLevels;
      terms_.push_back(term);
    }
  }

  // A histogram of the priorities finds the last level that the budget reaches, without a sort.
  void prune(int64_t budget) {
    int64_t total = 0;
    int last = 0;
    for (const Term& term : terms_) {
      total += term.cost;
      last = std::max(last, term.level);
    }
    if (total <= budget) return;
    for (const Term& term : terms_) costs_[term.level] += term.cost;
    for (; costs_[last] < budget; --last) budget -= costs_[last];
    size_t kept = 0;
    for (const Term& term : terms_) {
      costs_[term.level] = 0;
      // The last term may overdraw, so that every query reads something.
      const bool read = term.level > last || (term.level == last && budget > 0);
      if (term.level == last) budget -= term.cost;
      terms_[kept] = term;
      kept += read;
    }
    terms_.resize(kept);
  }

  void choose_mode(int32_t documents, double least_bitmap_gain) {
    double gain = 0, in_bitmaps = 0, postings = 0;
    for (const Term& term : terms_) {
      gain += term.gain;
      in_bitmaps += term.bitmap ? term.gain : 0;
      postings += static_cast<double>(term.postings.size());
    }
    sparse_ = documents > kLeastSparse && postings < kSparseShare * documents &&
              in_bitmaps <= least_bitmap_gain * gain;
    if (sparse_) std::erase_if(terms_, [](const Term& term) { return term.bitmap != nullptr; });
  }

  void quantise() {
    double total = 0, in_bitmaps = 0;
    for (const Term& term : terms_) {
      total += term.weight;
      in_bitmaps += term.bitmap ? term.weight : 0;
    }
    const double steps = 0xFE00 / total;  // Leaves room for the rounding of the bitmaps.
    unit_ = static_cast<uint16_t>(in_bitmaps > 0 ? in_bitmaps * steps / 255 + 1 : 1);

    cursors_.clear();
    bitmaps_.clear();
    bitmap_weights_.clear();
    double carry = 0.5;  // Each bitmap's rounding error is passed on, so their sum stays in a byte.
    for (const Term& term : terms_) {
      if (term.bitmap) {
        carry += term.weight * steps / unit_;
        bitmaps_.push_back(term.bitmap);
        bitmap_weights_.push_back(static_cast<uint8_t>(carry));
        carry -= bitmap_weights_.back();
      } else {
        const int32_t* first = term.postings.data();
        prefetch(first);
        cursors_.push_back(
            {first, first + term.postings.size(), static_cast<uint16_t>(term.weight * steps)});
      }
    }
  }

  std::vector<Term> terms_;
  std::array<int64_t, kLevels> costs_{};  // By level; zero between queries.
  bool sparse_ = false;
  std::vector<PostingCursor> cursors_;
  std::vector<const uint8_t*> bitmaps_;
  std::vector<uint8_t> bitmap_weights_;
  uint16_t unit_ = 1;
};

class Searcher {
 public:
  Searcher(const Index& index, const Queries& queries, const SearchOptions& options)
      : index_(index),
        queries_(queries),
        options_(options),
        shortlist_(std::max(options.shortlist, options.results)),
        weights_(index.terms()),
        accumulators_(kSegment),
        sparse_sums_(kSegment, 0),
        maxima_(kSegment / kBlock * kGroups),
        folded_(maxima_.size()),
        selected_(maxima_.size() + 1) {}

  std::span<const Hit> search(int64_t row) {
    const int32_t begin = index_.docno_of(queries_.begins[row]);
    const int32_t end = index_.docno_of(queries_.ends[row]);
    hits_.clear();
    if (end - begin <= shortlist_) {
      for (int32_t docno = begin; docno < end; ++docno) hits_.push_back({0, docno});
    } else {
      plan_.make(index_, queries_, row, begin, end, options_.budget);
      for (int32_t first = begin / kBlock * kBlock; first < end; first += kSegment) {
        const int32_t last = std::min(first + kSegment, end);
        if (plan_.is_sparse()) {
          visit(first, last);
        } else {
          dispatch(
              [&](auto isa) { scan<ScanKernels<isa()>>(first, std::max(first, begin), last); });
        }
      }
    }
    rescore(row);
    keep_top(hits_, options_.results);
    std::sort(hits_.begin(), hits_.end());
    return hits_;
  }

 private:
  void add_postings(int32_t first, int32_t end, uint16_t* sums) {
    const auto cursors = plan_.cursors();
    for (size_t w = 0; w < cursors.size(); ++w) {
      QueryPlan::PostingCursor& cursor = cursors[w];
      if (w + 2 < cursors.size())
        prefetch_list(cursors[w + 2].next, cursors[w + 2].end - cursors[w + 2].next);
      const uint16_t weight = cursor.weight;
      const int32_t *next = cursor.next, *const last = cursor.end;
      for (; last - next >= 8 && next[7] < end; next += 8) {
        if (last - next > 128) prefetch(next + 128);
        for (int k = 0; k < 8; ++k) sums[next[k] - first] += weight;
      }
      for (; next != last && *next < end; ++next) sums[*next - first] += weight;
      cursor.earlier = std::exchange(cursor.next, next);
    }
  }

  // As `scan`, by a second walk of the postings, which reads each sum and clears it.
  void visit(int32_t first, int32_t end) {
    uint16_t* const sums = sparse_sums_.data();
    const uint16_t* const scales = index_.quantised_scales();
    add_postings(first, end, sums);
    uint32_t threshold = std::ssize(hits_) < shortlist_ ? 1 : worst_score();
    for (const QueryPlan::PostingCursor& cursor : plan_.cursors()) {
      for (const int32_t docno : std::span(cursor.earlier, cursor.next)) {
        const uint32_t sum = std::exchange(sums[docno - first], uint16_t{0});
        if (sum < threshold) continue;  // A score is at most its sum.
        const uint32_t score = sum * scales[docno] >> kScaleBits;
        if (score < threshold) continue;
        hits_.push_back({static_cast<float>(score), docno});
        if (std::ssize(hits_) < 3 * shortlist_) continue;
        keep_top(hits_, shortlist_);
        threshold = worst_score();
      }
    }
    keep_top(hits_, shortlist_);
  }

  uint16_t worst_score() const {
    return static_cast<uint16_t>(std::max_element(hits_.begin(), hits_.end())->score);
  }

  // Adds to the shortlist from the documents `begin` to `end` of the segment that starts at
  // `first`.
  template <class Scan>
  void scan(int32_t first, int32_t begin, int32_t end) {
    const int32_t blocks = (end - first + kBlock - 1) / kBlock;
    uint16_t* const sums = accumulators_.data();
    Scan::add_bitmap_terms(plan_.bitmaps(), first / kBlock, blocks, sums);
    std::fill(sums, sums + (begin - first), uint16_t{0});
    std::fill(sums + (end - first), sums + blocks * kBlock, uint16_t{0});
    add_postings(first, end, sums);

    // Whatever reaches the shortlist is as high as the lowest of that many maxima.
    const uint16_t* const scales = index_.quantised_scales() + first;
    Scan::group_maxima(sums, scales, blocks, maxima_.data());
    int threshold = std::ssize(hits_) < shortlist_ ? 1 : worst_score() + 1;
    threshold = Scan::raise_threshold(maxima_.data(), blocks, shortlist_,
                                      static_cast<uint16_t>(threshold), folded_.data());
    const int64_t count = Scan::select_groups(maxima_.data(), blocks,
                                              static_cast<uint16_t>(threshold), selected_.data());
    const size_t enough = hits_.size() + shortlist_;
    for (const int32_t group : std::span(selected_).first(count)) {
      // Ties with an earlier block lose, and there may be any number of them.
      const bool loses_tie =
          hits_.size() >= enough && hits_[enough - 1].docno < first + group / kGroups * kBlock;
      if (loses_tie && maxima_[group] == threshold) continue;
      const int32_t start = group / kGroups * kBlock + group % kGroups;
      for (int32_t k = start; k < start + kBlock; k += kGroups) {
        const int score = static_cast<int>(uint32_t{sums[k]} * scales[k] >> kScaleBits);
        if (score >= threshold) hits_.push_back({static_cast<float>(score), first + k});
      }
    }
    keep_top(hits_, shortlist_);
  }

  void rescore(int64_t row) {
    for (const Hit& hit : hits_) index_.prefetch_document(hit.docno);
    for (const Hit& hit : hits_) {
      const auto document = index_.terms_at(hit.docno);
      prefetch_list(document.data(), document.size());
    }
    const CsrView<QueryTerm>& query = queries_.terms;
    const int64_t begin = query.offsets[row], end = query.offsets[row + 1];
    for (int64_t k = begin; k < end; ++k) weights_[query.indices[k]] = query.values[k].weight;
    for (Hit& hit : hits_) {
      const auto document = index_.terms_at(hit.docno);
      float sums[4] = {};
      size_t k = 0;
      for (; k + 4 <= document.size(); k += 4) {
        for (size_t lane = 0; lane < 4; ++lane) sums[lane] += weights_[document[k + lane]];
      }
      for (; k < document.size(); ++k) sums[0] += weights_[document[k]];
      hit.score = (sums[0] + sums[1] + sums[2] + sums[3]) * index_.scale_at(hit.docno);
    }
    for (int64_t k = begin; k < end; ++k) weights_[query.indices[k]] = 0;
  }

  const Index& index_;
  const Queries& queries_;
  const SearchOptions& options_;
  int64_t shortlist_;
  QueryPlan plan_;
  std::vector<float> weights_;  // By term; zero between queries.
  WorkVector<uint16_t> accumulators_;
  WorkVector<uint16_t> sparse_sums_;  // Zero between segments.
  WorkVector<uint16_t> maxima_, folded_;
  std::vector<int32_t> selected_;
  std::vector<Hit> hits_;
};

}  // namespace

Csr<float> top_k(Context& context, const Index& index, const Queries& queries,
                 const SearchOptions& options) {
  PerWorker<Searcher> searchers(context, [&] { return Searcher(index, queries, options); });
  return build_rows<float>(context, queries.terms.rows(), 0, kQueriesPerTile,
                           [&](int64_t row, Csr<float>& out, int worker) {
                             for (const Hit& hit : searchers[worker].search(row)) {
                               out.indices.push_back(index.document(hit.docno));
                               out.values.push_back(hit.score);
                             }
                           });
}

}  // namespace interlign::search
