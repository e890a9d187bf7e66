#include "sentences/monotone.hpp"

#include <algorithm>

#include "runtime/rows.hpp"

namespace interlign::sentences {
namespace {

constexpr int32_t kFirstMargin = 2, kMostAttempts = 8;
constexpr float kLeastShift = 0.05f;
constexpr int64_t kSmallBand = 4000;        // In nodes.
constexpr int64_t kLargestTable = 1 << 24;  // In numbers; past it, nothing is widened.
constexpr double kLeastGain = 2;            // In log likelihood, for a widening to be tried again.
constexpr float kSure = 0.9f, kRareSize = -5.5f, kShortSentence = 20;
constexpr float kShortestFit = 0.6f;  // The least ratio of lengths in a plausible bead.
constexpr int32_t kShortestPiece = 256;

// Cuts in the middle of four anchors in a row, where the path is as good as certain.
std::vector<Route> cut_into_pieces(const std::vector<Candidate>& anchors, Node end) {
  std::vector<Route> routes{{Node{0, 0}}};
  for (size_t k = 0; k < anchors.size(); ++k) {
    const Node node{anchors[k].source, anchors[k].target};
    routes.back().push_back(node);
    if (k >= 2 && k + 1 < anchors.size() && anchors[k + 1].source - anchors[k - 2].source == 3 &&
        anchors[k + 1].target - anchors[k - 2].target == 3 &&
        node[0] - routes.back().front()[0] >= kShortestPiece)
      routes.push_back({node});
  }
  routes.back().push_back(end);
  return routes;
}

// Whether a bead of the path has `most` sentences of `side`, or a stretch between two sure beads
// looks like one larger bead: more sentences than that, against one or two of the same length.
bool needs_longer_merges(const Path& path, const Route& route, const DocumentPair& pair, int side,
                         int32_t most) {
  const Document &many = pair[side], &few = pair[1 - side];
  Node node = route.front();
  const auto is_one_bead = [&](Node end) {
    const float own = many.length(node[side], end[side]),
                other = few.length(node[1 - side], end[1 - side]);
    return end[side] - node[side] > most &&
           2 * (end[1 - side] - node[1 - side]) < end[side] - node[side] &&
           own > kShortestFit * other && other > kShortestFit * own;
  };
  for (const Bead& bead : path.beads) {
    if (bead.size[side] == most) return true;
    const float own = many.length(bead.start[side], bead.end(side)) + kShortSentence;
    if (bead.score < kSure ||
        own < kShortestFit * few.length(bead.start[1 - side], bead.end(1 - side)))
      continue;
    if (is_one_bead(bead.start)) return true;
    node = {bead.end(0), bead.end(1)};
  }
  return is_one_bead(route.back());
}

// The longest merges to begin with: longer ones are rare in this run.
Node usual_merges(const SentenceModel& model) {
  Node longest{kMergeBlock, kMergeBlock};
  for (const int side : {0, 1}) {
    int32_t& most = longest[side];
    while (most < kLongestMerge &&
           (side ? model.sizes(0, most - 1) : model.sizes(most - 1, 0)) > kRareSize)
      most *= 2;
  }
  return longest;
}

// Solves again while the path presses on the band or on the longest merge, or shows another ratio
// of lengths; but only as long as that raises the likelihood.
Path follow(Context& context, Lattice& lattice, const Route& route, const DocumentPair& pair,
            const SentenceModel& model) {
  int32_t margin = kFirstMargin;
  Node longest = usual_merges(model);
  float shift = 0;
  Band band = band_along(route, margin);
  Path path = lattice.solve(context, band, longest, shift);
  // Among mostly comparable documents, a path with many gaps gets no second try.
  const int32_t fewer =
      std::min(route.back()[0] - route.front()[0], route.back()[1] - route.front()[1]);
  const bool hopeful = model.config.least_anchored == 0 || 3 * std::ssize(path.beads) > 2 * fewer;
  for (int attempt = 0; hopeful && attempt < kMostAttempts; ++attempt) {
    const Node shorter = longest;
    for (const int side : {0, 1}) {
      if (longest[side] < kLongestMerge &&
          needs_longer_merges(path, route, pair, side, longest[side]))
        longest[side] *= 2;
    }
    const float shown = lattice.length_shift(path);
    if (!path.touches_edge && longest == shorter && std::abs(shown - shift) < kLeastShift) break;
    Band wider = band_along(route, margin *= path.touches_edge ? 2 : 1);
    if (wider.size() * (longest[0] + longest[1]) > kLargestTable) break;
    const double before = path.log_ratio;
    path = lattice.solve(context, band = std::move(wider), longest, shift = shown);
    // One sentence may need several doublings of the merge before any pays.
    const bool lone = longest != shorter && band.size() < kSmallBand;
    if (path.log_ratio < before + kLeastGain && !lone) break;
  }
  return lattice.refine(context, band, path);
}

}  // namespace

Path align_monotone(Context& context, const DocumentPair& pair, const SentenceModel& model,
                    const std::vector<Candidate>& anchors) {
  const auto routes = cut_into_pieces(anchors, {pair[0].size(), pair[1].size()});
  std::vector<Path> pieces(routes.size());
  PerWorker<Lattice> lattices(context, [&] { return Lattice(pair, model); });
  context.parallel_for(std::ssize(routes), [&](int64_t k, int worker) {
    pieces[k] = follow(context, lattices[worker], routes[k], pair, model);
  });
  Path whole;
  size_t partial = 0;
  for (const Path& piece : pieces) {
    whole.beads.insert(whole.beads.end(), piece.beads.begin(), piece.beads.end());
    whole.log_ratio += piece.log_ratio;
    partial += piece.gap_model;
  }
  whole.gap_model = 2 * partial > pieces.size();
  return whole;
}

}  // namespace interlign::sentences
