// Link probabilities of one sentence pair under the unsupervised models.
#pragma once

#include "words/grid.hpp"
#include "words/lexicon.hpp"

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
  explicit Posteriors(const Lexicon& lexicon) : lexicon_(lexicon) {}

  // Looks up the pair's counts and spellings. The other calls are about this pair.
  void read(const SentencePair& pair);

  // Sets association(): how much likelier two tokens are to be linked than chance has it. Each of
  // the views from `finest` to `coarsest` backs off to the next, and the last to the spelling.
  void associate(int finest = 0, int coarsest = kViews - 1);

  void model1(Directions& result) const { normalise(association_, result); }
  void model2(Directions& result);
  void hmm(Directions& result, bool count_jumps = false);

  const Grid& links(int view) const { return links_[view]; }
  const Grid& likeness() const { return likeness_; }
  const Grid& association() const { return association_; }

  // Expected jumps in the last hmm() that counted them, for a token of `side`.
  float jumps_from(int side, int position, int jump) const {
    return counts_from_[side](jump - 1, position);
  }
  float jumps_into(int side, int position, int jump) const {
    return counts_into_[side][(position + 1) * kJumps + jump];
  }

 private:
  void normalise(const Grid& weights, Directions& result) const;
  void run_hmm(int side, const Grid& emission, Grid& posterior, bool count_jumps);

  const Lexicon& lexicon_;
  SentencePair pair_;
  std::array<Grid, kViews> links_;
  Grid likeness_, association_, spare_;
  BothSides<Grid> counts_from_;
  BothSides<std::vector<float>> counts_into_;
  std::vector<int32_t> columns_;
  std::vector<uint32_t> hashes_;
  std::vector<uint64_t> bigrams_;
  std::vector<float> trust_, scale_, positions_, null_, jumps_from_, jumps_into_, scratch_;
};

}  // namespace interlign::words
