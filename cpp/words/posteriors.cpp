#include "words/posteriors.hpp"

#include <cstring>

namespace interlign::words {
namespace {

// No link is ruled out, so that position can speak for it and a later pass find it again.
constexpr float kLeastAssociation = 0.02f;
constexpr float kGloss = 50, kGlossRarity = 7;

// How much likelier than chance the lexicon makes a link: p(t | s) / p(t) grows with rarity.
float gloss_association(const Form& a, const Form& b, float weight) {
  return kGloss * weight *
         std::exp2(kGlossRarity * (1 - from_byte(std::max(a.commonness, b.commonness))));
}

}  // namespace

void Posteriors::prefetch_after(const Bitext& bitext, int64_t index) const {
  if (index + 2 >= bitext.size()) return;
  for (int side = 0; side < 2; ++side) {
    const Sentence next = bitext.sides[side][index + 1], later = bitext.sides[side][index + 2];
    for (int k = 0; k < later.size(); ++k) {
      prefetch(&later[k]);
      prefetch(&later[k].commonness);
      prefetch(&later[k].glosses[kGlosses - 1]);
    }
    for (int k = 0; k < next.size(); ++k) {
      prefetch(&parameters_.sides[side].null[next.word(k)]);
      for (int view = 0; view < kViews; ++view) {
        prefetch(&parameters_.sides[side].terms[view][next[k].terms[view]]);
        parameters_.links[view].prefetch_offset(side, next[k].terms[view]);
      }
    }
  }
}

void Posteriors::read(const SentencePair& pair) {
  pair_ = pair;
  const int n = pair[0].size(), m = pair[1].size();
  bigrams_.resize(2 * m);
  bigram_counts_.resize(m);
  for (int j = 0; j < m; ++j) {
    std::copy_n(pair[1][j].bigrams, 2, &bigrams_[2 * j]);
    bigram_counts_[j] = pair[1][j].bigram_count;
  }
  likeness_.resize(n, m);
  dispatch([&](auto isa) {
    for (int i = 0; i < n; ++i) {
      shared_bits<isa()>(pair_[0][i].bigrams, bigrams_.data(), bigram_counts_.data(), m,
                         likeness_.row(i));
    }
  });
  for (int view = 0; view < kViews; ++view) parameters_.links[view].read(pair, view, links_[view]);
  glosses_.read(pair);
  associate();
}

// Each view backs off to the next, and the last to the spelling. The lexicon adds to the
// word's backoff, so it fades as the two words' own counts grow.
void Posteriors::associate() {
  const int n = pair_[0].size(), m = pair_[1].size(), stride = Grid::padded(m);
  association_.reset(n, m);
  interpolations_.resize(stride);
  scales_.resize(stride);
  dispatch([&](auto isa) {
    associate_spellings<isa()>(likeness_.whole_row(0), n * stride, association_.whole_row(0));
    for (int view = kViews - 1; view >= 0; --view) {
      for (int j = 0; j < m; ++j) {
        const Term& term = parameters_.sides[1].terms[view][pair_[1][j].terms[view]];
        interpolations_[j + 1] = term.interpolation;
        scales_[j + 1] = term.scale;
      }
      if (view == 0) {
        for (const auto [i, j, weight] : glosses_.matches())
          association_(i, j) += gloss_association(pair_[0][i], pair_[1][j], weight);
      }
      for (int i = 0; i < n; ++i) {
        const Term& term = parameters_.sides[0].terms[view][pair_[0][i].terms[view]];
        const LinkCounts evidence{links_[view].whole_row(i), term.interpolation, term.scale,
                                  interpolations_.data(), scales_.data()};
        associate_links<isa()>(evidence, stride, association_.whole_row(i));
      }
    }
  });
  // The marks' and the padding's columns go back to zero.
  is_token_.assign(stride, 0.0f);
  std::fill_n(&is_token_[1], m, 1.0f);
  for (int i = 0; i < n; ++i) {
    float* row = association_.whole_row(i);
    for (int k = 0; k < stride; ++k) row[k] = (row[k] + kLeastAssociation) * is_token_[k];
  }
  association_.link_marks();
}

void Posteriors::model1(Directions& result) const {
  result.emitting[0].copy(association_);
  normalise(result);
}

// Turns the weights in result.emitting[0] into both directions' probabilities.
void Posteriors::normalise(Directions& result) const {
  result.emitting[1].transpose(result.emitting[0]);
  dispatch([&](auto isa) {
    for (int side = 0; side < 2; ++side) {
      Grid& grid = result.emitting[side];
      for (int token = 0; token < grid.rows(); ++token) {
        const float null = parameters_.sides[side].null[pair_[side].word(token)];
        normalise_row<isa()>(grid.whole_row(token), grid.stride(),
                             null * static_cast<float>(grid.columns()));
      }
    }
  });
}

void Posteriors::model2(Directions& result) {
  const int n = pair_[0].size(), m = pair_[1].size();
  positions_.resize(m);
  for (int j = 0; j < m; ++j) positions_[j] = relative_position(j, m);
  result.emitting[0].copy(association_);
  for (int i = 0; i < n; ++i) {
    const float position = relative_position(i, n);
    float* row = result.emitting[0].row(i);
    for (int j = 0; j < m; ++j) row[j] *= parameters_.diagonals[diagonal(position, positions_[j])];
  }
  normalise(result);
}

void Posteriors::hmm(Directions& result, bool count_jumps) {
  spare_.transpose(association_);
  run_hmm(0, association_, result.emitting[0], count_jumps);
  run_hmm(1, spare_, result.emitting[1], count_jumps);
}

void Posteriors::run_hmm(int side, const Grid& emission, Grid& posterior, bool count_jumps) {
  const Sentence &emitted = pair_[side], &given = pair_[1 - side];
  const int steps = emitted.size() + 2, states = given.size() + 2, stride = emission.stride();
  // The marks jump like rare words.
  const auto weights = [](const std::vector<float>& table, const Sentence& sentence, int position) {
    const bool is_mark = position < 0 || position == sentence.size();
    return &table[(is_mark ? kJumpClasses - 1 : jump_class(sentence.word(position))) * kJumps];
  };

  null_.assign(steps, 0.0f);
  jumps_into_.resize(steps * kJumps);
  for (int position = 0; position <= emitted.size(); ++position) {
    if (position < emitted.size())
      null_[position + 1] = parameters_.sides[side].null[emitted.word(position)];
    std::memcpy(&jumps_into_[(position + 1) * kJumps],
                weights(parameters_.sides[side].jumps_into, emitted, position),
                kJumps * sizeof(float));
  }
  by_state_.resize(stride * kJumps);
  for (int position = -1; position < given.size(); ++position) {
    std::memcpy(&by_state_[(position + 1) * kJumps],
                weights(parameters_.sides[1 - side].jumps_from, given, position),
                kJumps * sizeof(float));
  }
  std::fill(by_state_.begin() + (states - 1) * kJumps, by_state_.end(), 0.0f);
  jumps_from_.resize(kJumps * stride + 2 * kLanes);
  float* jumps_from = jumps_from_.data() + kLanes;
  scratch_.resize(static_cast<size_t>(steps + 3) * stride + steps + 4 * kLanes);
  posterior.resize(emitted.size(), given.size());

  Trellis trellis{steps,
                  states,
                  stride,
                  emission.data(),
                  null_.data(),
                  jumps_from,
                  jumps_into_.data(),
                  scratch_.data(),
                  posterior.data(),
                  nullptr,
                  nullptr};
  if (count_jumps) {
    counts_from_[1 - side].resize(stride * kJumps);
    counts_into_[side].resize(steps * kJumps);
    trellis.counts_from = by_state_.data();
    trellis.counts_into = counts_into_[side].data();
  }
  dispatch([&](auto isa) {
    transpose<isa()>(by_state_.data(), stride, kJumps, jumps_from);
    forward_backward<isa()>(trellis);
    if (count_jumps)
      transpose<isa()>(by_state_.data(), kJumps, stride, counts_from_[1 - side].data());
  });
}

}  // namespace interlign::words
