// Link probabilities of one sentence pair under the unsupervised models.
#pragma once

#include "words/glossary.hpp"
#include "words/parameters.hpp"

namespace interlign::words {

// The probability of each link in the two directions. Each grid has a row for each token of the
// side that its direction emits.
struct Directions {
  BothSides<Grid> emitting;

  float source(int i, int j) const { return emitting[0](i, j); }
  float target(int i, int j) const { return emitting[1](j, i); }
};

// Scratch space for one thread. Grids have a row for each source token.
class Posteriors {
 public:
  explicit Posteriors(const Parameters& parameters) : parameters_(parameters) {}

  // Rare words miss the cache, so their numbers are asked for a pair or two ahead.
  void prefetch_after(const Bitext& bitext, int64_t index) const;

  // Looks up the pair's counts and spellings. The other calls are about this pair.
  void read(const SentencePair& pair);

  void model1(Directions& result) const;
  void model2(Directions& result);
  void hmm(Directions& result, bool count_jumps = false);

  const Grid& links(int view) const { return links_[view]; }
  const Grid& likeness() const { return likeness_; }
  const GlossMatcher& glosses() const { return glosses_; }
  // How much likelier than chance two tokens are to be linked.
  const Grid& association() const { return association_; }

  // Expected jumps in the last hmm() that counted them, for a token of `side`.
  const float* jumps_from(int side, int position) const {
    return &counts_from_[side][(position + 1) * kJumps];
  }
  const float* jumps_into(int side, int position) const {
    return &counts_into_[side][(position + 1) * kJumps];
  }

 private:
  void associate();
  void normalise(Directions& result) const;
  void run_hmm(int side, const Grid& emission, Grid& posterior, bool count_jumps);

  const Parameters& parameters_;
  SentencePair pair_;
  std::array<Grid, kViews> links_;
  GlossMatcher glosses_;
  Grid likeness_, association_, spare_;
  BothSides<std::vector<float>> counts_from_, counts_into_;
  std::vector<uint64_t> bigrams_;
  std::vector<float> bigram_counts_, interpolations_, scales_, is_token_, positions_;
  std::vector<float> null_, by_state_, jumps_from_, jumps_into_, scratch_;
};

}  // namespace interlign::words
