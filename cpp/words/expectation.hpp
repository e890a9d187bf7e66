// The E-step of training by agreement (Liang, Taskar and Klein 2006): a link counts as much as the
// product of its probabilities in the two directions.
#pragma once

#include "words/posteriors.hpp"

namespace interlign::words {

enum class AlignmentModel { ibm1, ibm2, hmm };

// What is counted for each word. Patterns are those that it forms with its neighbour.
enum WordStatistic {
  kSeen,
  kLinked,     // links that both directions agree on
  kEmitted,    // links by the direction that emits the word
  kFertility,  // links by the other direction
  kMultiLink,  // neighbouring pairs of those
  kMonotone,
  kInverted,
  kJoinsNext,
  kJoinsPrevious,
  kWordStatistics
};

// Sums over any number of blocks of a bitext.
class Expectation {
 public:
  Expectation(const Parameters& parameters, AlignmentModel model);

  void add(const Bitext& bitext, Context& context);

  Csr<float> links() const { return links_.matrix(words(0), words(1)); }

  // In units of kCountUnit.
  struct SideCounts {
    std::vector<int64_t> statistics;  // [word][statistic]
    std::vector<int64_t> jumps_from;  // [class][jump]
    std::vector<int64_t> jumps_into;
  };
  BothSides<SideCounts> sides;
  std::vector<int64_t> diagonals;

 private:
  class Worker;
  int64_t words(int side) const { return std::ssize(parameters_.sides[side].null); }

  const Parameters& parameters_;
  AlignmentModel model_;
  PairCounter links_;
  std::mutex mutex_;
};

}  // namespace interlign::words
