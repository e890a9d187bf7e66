// Monotone alignment with merges and gaps, within a band of the full table.
#pragma once

#include <vector>

#include "runtime/context.hpp"
#include "sentences/pair.hpp"

namespace interlign::sentences {

// A long gap costs little more than a short one, so a missing chapter does not bend the path.
constexpr float kGapOpening = -4, kGapExtension = -0.05f;

// Node (i, j) stands between sentences: i source and j target sentences lie before it.
struct Node {
  int32_t source, target;
};

// Row first + r has the nodes from low[r] to high[r]. Both rise, and neighbouring rows overlap.
struct Band {
  int32_t first;
  std::vector<int32_t> low, high;

  int32_t rows() const { return static_cast<int32_t>(low.size()); }
  int32_t last() const { return first + rows() - 1; }
  Band transposed() const;
};

struct Path {
  std::vector<Bead> beads;    // Scored by posterior probability; gaps are left out.
  double evidence = 0;        // Summed over all paths.
  bool touches_edge = false;  // If so, a wider band may hold a better path.
};

// Holds a worker's scratch space for one document pair.
class Lattice {
 public:
  Lattice(const Pair& pair, const Model& model);

  // The path from the band's first node to its last with the most beads expected right.
  Path solve(Context& context, const Band& band);

 private:
  using Merges = std::array<float, kLongestMerge>;
  enum State { kAfterBead, kInSourceGap, kInTargetGap };
  struct Size {
    int source, target;
  };

  // at(i, j)[a]: the evidence of sentence j's terms, given the a + 1 sentences before node row i.
  struct Table {
    int32_t first = 0;
    std::vector<int64_t> origins;
    std::vector<Merges> cells;
    const Merges& at(int32_t i, int32_t j) const { return cells[origins[i - first] + j]; }
  };

  void tabulate(Context& context, int side, const Band& band);
  void sum_forward(Context& context, const Band& band);
  Path decode(Context& context, const Band& band);
  template <class Visit>
  void each_bead(const Band& band, Node end, Visit&& visit) const;
  static float gap_weight(int side, int state_before);
  int64_t cell(const Band& band, Node node) const;

  const Pair& pair_;
  const Model& model_;
  std::vector<Size> sizes_;
  std::array<std::vector<Merges>, 2> predictions_;  // A slot for each of the last few sentences.
  std::array<Table, 2> tables_;
  std::vector<int64_t> origins_;
  std::vector<std::array<double, 3>> forward_;  // By state.
  std::vector<double> totals_;
};

}  // namespace interlign::sentences
