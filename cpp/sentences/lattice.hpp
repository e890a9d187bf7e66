// Monotone alignment with merges and gaps (Gale and Church 1993), by forward-backward within a
// band of the full table.
#pragma once

#include <vector>

#include "runtime/context.hpp"
#include "sentences/evidence_table.hpp"

namespace interlign::sentences {

struct Path {
  std::vector<Bead> beads;    // Scored by posterior probability; gaps are left out.
  double log_ratio = 0;       // The likelihood, over all paths, against that of unrelated text.
  int gap_model = 0;          // The likelier of the model's two.
  bool touches_edge = false;  // If so, a wider band may hold a better path.
};

// Holds a worker's scratch space for one document pair.
class Lattice {
 public:
  Lattice(const DocumentPair& pair, const SentenceModel& model);

  // The path from the band's first node to its last with the most beads expected right. A bead has
  // at most longest[side] sentences, a power of two from kMergeBlock up.
  // `length_shift` is added to the run's log ratio of lengths.
  Path solve(Context& context, const Band& band, Node longest, float length_shift);

  // The shift that a path shows, shrunk towards none.
  float length_shift(const Path& path) const;

  // Solves again among the beads that had a chance, now with the places of their terms, and with
  // the ratio of lengths and the rates of merges that `path` shows.
  Path refine(Context& context, const Band& band, const Path& path);

 private:
  enum State { kAfterBead, kInSourceGap, kInTargetGap };

  struct Edge {
    int32_t start;  // A cell.
    std::array<uint8_t, 2> size;
    float weight, posterior;

    float total(const GapModel& gaps) const {
      return weight + gaps.bead + gaps.paired * static_cast<float>(size[0] + size[1]);
    }
  };

  struct Cell {
    std::array<double, 3> forward;  // By state.
    double total;
    uint32_t edges_end;  // Of the beads that end here.
    bool live;
  };

  void add_edges(const Band& band, Node end);
  void sum_forward(Context& context, const Band& band, const GapModel& gaps, bool build);
  Path decode(Context& context, const Band& band, const GapModel& gaps);
  float surface_weight(Node start, Node end) const;
  float skip_weight(int side, Node end) const;
  float positional_weight(Node start, Node end);
  int64_t cell(const Band& band, Node node) const;

  const DocumentPair& pair_;
  const SentenceModel& model_;
  float length_shift_ = 0;
  std::array<EvidenceTable, 2> tables_;
  std::array<PositionalPrediction, 2> positional_;
  std::vector<float> ratios_;
  std::vector<int64_t> origins_;
  std::vector<Cell> cells_, spare_cells_;
  std::vector<Edge> edges_;
};

}  // namespace interlign::sentences
