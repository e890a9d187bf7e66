#include "words/expectation.hpp"

#include <memory>

namespace interlign::words {
namespace {

constexpr int kTile = 128;
// Jumps have few parameters, so a large block estimates them from every third pair.
constexpr int kManyPairs = 3000, kJumpStride = 3;
// Dropping weaker links keeps the table small; smoothing lets a later pass find them again.
constexpr float kLeastLink = 0.003f;
constexpr float kLeastPosterior = 0.02f;

void add_to(std::vector<int64_t>& sums, const std::vector<int64_t>& counts) {
  for (size_t k = 0; k < sums.size(); ++k) sums[k] += counts[k];
}

}  // namespace

class Expectation::Worker {
 public:
  explicit Worker(Expectation& sums)
      : sums_(sums), posteriors_(sums.parameters_), diagonals_(kDiagonals) {
    for (int side = 0; side < 2; ++side) {
      jumps_from_[side].resize(kJumpClasses * kJumps);
      jumps_into_[side].resize(kJumpClasses * kJumps);
    }
  }

  void count(const Bitext& bitext, int64_t index) {
    const SentencePair pair = bitext[index];
    if (has_empty_side(pair)) return;
    posteriors_.prefetch_after(bitext, index);
    posteriors_.read(pair);
    if (sums_.model_ == AlignmentModel::ibm1) posteriors_.model1(directions_);
    if (sums_.model_ == AlignmentModel::ibm2) posteriors_.model2(directions_);
    const int stride = bitext.size() > kManyPairs ? kJumpStride : 1;
    const bool counts_jumps = sums_.model_ == AlignmentModel::hmm && index % stride == 0;
    if (sums_.model_ == AlignmentModel::hmm) posteriors_.hmm(directions_, counts_jumps);
    for (int side = 0; side < 2; ++side) {
      first_token_[side] = tokens_[side].size();
      tokens_[side].resize(first_token_[side] + pair[side].size());
      for (int k = 0; k < pair[side].size(); ++k) {
        tokens_[side][first_token_[side] + k].word = pair[side].word(k);
        prefetch(&sums_.sides[side]
                      .statistics[static_cast<size_t>(pair[side].word(k)) * kWordStatistics]);
      }
    }
    for (int side = 0; side < 2; ++side) {
      count_links(side, pair);
      if (counts_jumps) count_jumps(side, pair[side], stride);
    }
  }

  void finish_tile() {
    sums_.links_.add(links_);
    const std::lock_guard lock(sums_.mutex_);
    for (int side = 0; side < 2; ++side) {
      for (const Token& token : tokens_[side]) {
        int64_t* statistics =
            &sums_.sides[side].statistics[static_cast<size_t>(token.word) * kWordStatistics];
        for (int statistic = 0; statistic < kWordStatistics; ++statistic)
          statistics[statistic] += to_units(token.statistics[statistic]);
      }
      tokens_[side].clear();
    }
  }

  void finish_block() {
    add_to(sums_.diagonals, diagonals_);
    for (int side = 0; side < 2; ++side) {
      add_to(sums_.sides[side].jumps_from, jumps_from_[side]);
      add_to(sums_.sides[side].jumps_into, jumps_into_[side]);
    }
  }

 private:
  struct Token {
    int32_t word;
    std::array<float, kWordStatistics> statistics;
  };

  // Goes through the likely links of the direction that emits `side`.
  void count_links(int side, const SentencePair& pair) {
    const Grid &own = directions_.emitting[side], &other = directions_.emitting[1 - side];
    Token* emitted = &tokens_[side][first_token_[side]];
    Token* given = &tokens_[1 - side][first_token_[1 - side]];
    likely_.resize(own.stride() + kLanes);
    for (int a = 0; a < own.rows(); ++a) {
      const float* row = own.row(a);
      const int count = dispatch([&](auto isa) {
        return places_above<isa()>(own.whole_row(a), own.stride(), kLeastPosterior, likely_.data());
      });
      auto& statistics = emitted[a].statistics;
      statistics[kSeen] = 1;
      for (const int place : std::span(likely_).first(count)) {
        const int b = place - 1;
        const float p = row[b], agreed = p * other(b, a);
        statistics[kLinked] += agreed;
        statistics[kEmitted] += p;
        statistics[kMonotone] += p * own(a + 1, b + 1);
        statistics[kInverted] += p * own(a + 1, b - 1);
        statistics[kJoinsNext] += p * own(a + 1, b);
        statistics[kJoinsPrevious] += p * own(a - 1, b);
        given[b].statistics[kFertility] += p;
        given[b].statistics[kMultiLink] += p * own(a + 1, b);
        // A link that both directions find likely is counted from the source side.
        if (agreed < kLeastLink || (side == 1 && other(b, a) > kLeastPosterior)) continue;
        const int i = side == 0 ? a : b, j = side == 0 ? b : a;
        links_.add(pair[0].word(i), pair[1].word(j), agreed);
        diagonals_[diagonal(relative_position(i, pair[0].size()),
                            relative_position(j, pair[1].size()))] += to_units(agreed);
      }
    }
  }

  void count_jumps(int side, const Sentence& sentence, int64_t weight) {
    for (int position = 0; position < sentence.size(); ++position) {
      const int first = jump_class(sentence.word(position)) * kJumps;
      const float *from = posteriors_.jumps_from(side, position),
                  *into = posteriors_.jumps_into(side, position);
      for (int jump = 0; jump < kJumps; ++jump)
        jumps_from_[side][first + jump] += weight * to_units(from[jump]);
      for (int jump = 0; jump < kJumps; ++jump)
        jumps_into_[side][first + jump] += weight * to_units(into[jump]);
    }
  }

  Expectation& sums_;
  Posteriors posteriors_;
  Directions directions_;
  PairCounter::Batch links_;
  BothSides<std::vector<Token>> tokens_;
  BothSides<size_t> first_token_{};
  BothSides<std::vector<int64_t>> jumps_from_, jumps_into_;
  std::vector<int64_t> diagonals_;
  std::vector<int> likely_;
};

Expectation::Expectation(const Parameters& parameters, AlignmentModel model)
    : diagonals(kDiagonals), parameters_(parameters), model_(model) {
  for (int side = 0; side < 2; ++side) {
    sides[side].statistics.resize(words(side) * kWordStatistics);
    sides[side].jumps_from.resize(kJumpClasses * kJumps);
    sides[side].jumps_into.resize(kJumpClasses * kJumps);
  }
}

void Expectation::add(const Bitext& bitext, Context& context) {
  std::vector<std::unique_ptr<Worker>> workers(context.threads());
  context.parallel_tiles(bitext.size(), kTile, [&](int64_t begin, int64_t end, int index) {
    auto& worker = workers[index];
    if (!worker) worker = std::make_unique<Worker>(*this);
    for (int64_t sentence = begin; sentence < end; ++sentence) {
      context.poll();
      worker->count(bitext, sentence);
    }
    worker->finish_tile();
  });
  for (const auto& worker : workers) {
    if (worker) worker->finish_block();
  }
}

}  // namespace interlign::words
