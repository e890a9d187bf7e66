#include "words/posteriors.hpp"

namespace interlign::words {
namespace {

// The association of two tokens about which nothing is known, and its rise with their likeness.
constexpr float kUnrelated = 1.0f;
constexpr float kChanceLikeness = 0.3f;
constexpr float kCognate = 1500.0f;
constexpr float kLeastAssociation = 0.02f;
// A count this small may be the pair's own earlier guess, so it is halved.
constexpr float kDiscount = 0.15f;

}  // namespace

void Posteriors::read(const SentencePair& pair) {
  pair_ = pair;
  const auto& [source, target] = pair;
  const int n = source.size(), m = target.size();
  columns_.resize(m);
  hashes_.resize(m);
  bigrams_.resize(2 * m);
  for (int j = 0; j < m; ++j) std::copy_n(target[j].bigrams, 2, &bigrams_[2 * j]);
  likeness_.reset(n, m);
  dispatch([&](auto isa) {
    for (int view = 0; view < kViews; ++view) {
      for (int j = 0; j < m; ++j) {
        columns_[j] = target[j].terms[view];
        hashes_[j] = second_hash(columns_[j]);
      }
      links_[view].reset(n, m);
      for (int i = 0; i < n; ++i) {
        look_up<isa()>(lexicon_.links[view].row(source[i].terms[view]), columns_.data(),
                       hashes_.data(), m, links_[view].row(i));
      }
    }
    for (int i = 0; i < n; ++i) {
      shared_bits<isa()>(source[i].bigrams, bigrams_.data(), m, likeness_.row(i));
    }
  });
}

void Posteriors::associate(int finest, int coarsest) {
  const auto& [source, target] = pair_;
  const int n = source.size(), m = target.size();
  association_.reset(n, m);
  association_.link_marks();
  for (int i = 0; i < n; ++i) {
    float* row = association_.row(i);
    const float* likeness = likeness_.row(i);
    for (int j = 0; j < m; ++j) {
      const float above = likeness[j] - kChanceLikeness;
      const float excess = (above + std::abs(above)) / 2;
      row[j] = kUnrelated + kCognate * excess * excess;
    }
  }
  trust_.resize(m);
  scale_.resize(m);
  for (int view = coarsest; view >= finest; --view) {
    for (int j = 0; j < m; ++j) {
      trust_[j] = lexicon_.sides[1].trust[view][target[j].terms[view]];
      scale_[j] = lexicon_.sides[1].scale[view][target[j].terms[view]];
    }
    const float least = view == finest ? kLeastAssociation : 0.0f;
    for (int i = 0; i < n; ++i) {
      const float trust = lexicon_.sides[0].trust[view][source[i].terms[view]];
      const float scale = lexicon_.sides[0].scale[view][source[i].terms[view]];
      float* row = association_.row(i);
      const float* links = links_[view].row(i);
      for (int j = 0; j < m; ++j) {
        const float count = links[j] * links[j] / (links[j] + kDiscount);
        row[j] = count * scale * scale_[j] + (1 - trust * trust_[j]) * row[j] + least;
      }
    }
  }
}

void Posteriors::normalise(const Grid& weights, Directions& result) const {
  result.emitting[0] = weights;
  result.emitting[1].transpose(weights);
  for (int side = 0; side < 2; ++side) {
    Grid& grid = result.emitting[side];
    const int count = grid.columns();
    for (int token = 0; token < grid.rows(); ++token) {
      float* row = grid.row(token);
      float total = lexicon_.sides[side].null[pair_[side].word(token)] * static_cast<float>(count);
      for (int k = 0; k < count; ++k) total += row[k];
      const float scale = 1 / total;
      for (int k = 0; k < count; ++k) row[k] *= scale;
    }
  }
}

void Posteriors::model2(Directions& result) {
  const int n = pair_[0].size(), m = pair_[1].size();
  positions_.resize(m);
  for (int j = 0; j < m; ++j) positions_[j] = relative_position(j, m);
  spare_ = association_;
  for (int i = 0; i < n; ++i) {
    const float position = relative_position(i, n);
    float* row = spare_.row(i);
    for (int j = 0; j < m; ++j) row[j] *= lexicon_.diagonals[diagonal(position, positions_[j])];
  }
  normalise(spare_, result);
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
      null_[position + 1] = lexicon_.sides[side].null[emitted.word(position)];
    std::copy_n(weights(lexicon_.sides[side].jumps_into, emitted, position), kJumps,
                &jumps_into_[(position + 1) * kJumps]);
  }
  jumps_from_.assign(kJumps * stride + 2 * kLanes, 0.0f);
  float* jumps_from = jumps_from_.data() + kLanes;
  for (int position = -1; position < given.size(); ++position) {
    const float* own = weights(lexicon_.sides[1 - side].jumps_from, given, position);
    for (int jump = 0; jump < kJumps; ++jump) jumps_from[jump * stride + position + 1] = own[jump];
  }
  scratch_.resize(static_cast<size_t>(steps + 3) * stride + steps + 4 * kLanes);
  posterior.reset(emitted.size(), given.size());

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
    counts_from_[1 - side].reset(kJumps, given.size());
    counts_into_[side].resize(steps * kJumps);
    trellis.counts_from = counts_from_[1 - side].data();
    trellis.counts_into = counts_into_[side].data();
  }
  dispatch([&](auto isa) { forward_backward<isa()>(trellis); });
}

}  // namespace interlign::words
