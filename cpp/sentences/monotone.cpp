#include "sentences/monotone.hpp"

#include <algorithm>

#include "runtime/rows.hpp"

namespace interlign::sentences {
namespace {

constexpr int32_t kFirstMargin = 2, kMostAttempts = 8;
constexpr float kLeastShift = 0.05f;
constexpr int64_t kSmallBand = 4000;     // In nodes.
constexpr int32_t kMarginsOfDrift = 12;  // How far a path may leave the line between two anchors.
constexpr int64_t kLargestTable = 1 << 25;  // In numbers; past it, nothing is widened.
constexpr double kLeastGain = 2;            // In log likelihood, for a widening to be tried again.
constexpr float kShortestFit = 0.6f;        // The least ratio of lengths in a plausible bead.
constexpr int32_t kShortestPiece = 256;

// The nodes that a piece's path should pass near, from its first to its last.
using Route = std::vector<Node>;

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

// Between two anchors, all of their rectangle if it is narrow, else a strip along its diagonal.
Band band_along(const Route& route, int32_t margin) {
  const Node first = route.front(), last = route.back();
  const int32_t rows = last[0] - first[0] + 1;
  Band band{first[0], std::vector(rows, last[1]), std::vector(rows, first[1])};
  for (size_t k = 1; k < route.size(); ++k) {
    const Node from = route[k - 1], to = route[k];
    const int64_t height = to[0] - from[0], width = to[1] - from[1];
    const int64_t drift = int64_t{margin} * kMarginsOfDrift * std::max(height, width);
    for (int32_t step = 0; step <= height; ++step) {
      int64_t low = 0, high = width;
      if (height > 0) {
        low = std::max(low, (step * width - drift) / height);
        high = std::min(high, (step * width + drift) / height);
      }
      const int32_t row = from[0] + step - first[0];
      band.low[row] = std::min(band.low[row], from[1] + static_cast<int32_t>(low));
      band.high[row] = std::max(band.high[row], from[1] + static_cast<int32_t>(high));
    }
  }
  // The margin applies to both sides: it takes in the rows nearby, and further columns.
  Band wide = band;
  for (int32_t row = 0; row < rows; ++row) {
    wide.low[row] = std::max(
        first[1], std::min(band.low[std::max(row - margin + 1, 0)], band.low[row] - margin));
    wide.high[row] = std::min(last[1], std::max(band.high[std::min(row + margin - 1, rows - 1)],
                                                band.high[row] + margin));
  }
  return wide;
}

int64_t cells_of(const Band& band) {
  int64_t cells = 0;
  for (int32_t row = 0; row < band.rows(); ++row) cells += band.high[row] - band.low[row] + 1;
  return cells;
}

// Whether the path passes a sentence that is longer than `most` sentences of `side` beside it,
// without having paired it in a smaller bead that fits.
bool needs_longer_merges(const Path& path, const Route& route, const DocumentPair& pair, int side,
                         int32_t most) {
  const Document &many = pair[side], &one = pair[1 - side];
  Node node = route.front();
  const auto too_long = [&](Node end) {
    if (end[side] - node[side] < most) return false;
    const float room = many.length(node[side], end[side]);
    for (int32_t k = node[1 - side]; k < end[1 - side]; ++k) {
      const float length = one.length(k, k + 1);
      if (length > kShortestFit * room && room > kShortestFit * length) return true;
    }
    return false;
  };
  // Each stretch between two sure beads is judged whole.
  for (const Bead& bead : path.beads) {
    const float own = many.length(bead.start[side], bead.end(side)) + 1;
    if (bead.score < 0.9f || 2 * bead.size[side] > most ||
        own < kShortestFit * one.length(bead.start[1 - side], bead.end(1 - side))) {
      if (bead.size[side] == most) return true;
      continue;
    }
    if (too_long(bead.start)) return true;
    node = {bead.end(0), bead.end(1)};
  }
  return too_long(route.back());
}

// Solves again while the path presses on the band or on the longest merge, or shows another ratio
// of lengths; but only as long as that raises the likelihood.
Path follow(Context& context, Lattice& lattice, const Route& route, const DocumentPair& pair) {
  int32_t margin = kFirstMargin;
  Node longest{kMergeBlock, kMergeBlock};
  float shift = 0;
  Band band = band_along(route, margin);
  Path path = lattice.solve(context, band, longest, shift);
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    const Node shorter = longest;
    for (const int side : {0, 1}) {
      if (longest[side] < kLongestMerge &&
          needs_longer_merges(path, route, pair, side, longest[side]))
        longest[side] *= 2;
    }
    const float shown = lattice.length_shift(path);
    if (!path.touches_edge && longest == shorter && std::abs(shown - shift) < kLeastShift) break;
    Band wider = band_along(route, margin *= path.touches_edge ? 2 : 1);
    if (cells_of(wider) * (longest[0] + longest[1]) > kLargestTable) break;
    const double before = path.log_ratio;
    path = lattice.solve(context, band = std::move(wider), longest, shift = shown);
    // One sentence may need several doublings of the merge before any pays.
    const bool lone = longest != shorter && cells_of(band) < kSmallBand;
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
    pieces[k] = follow(context, lattices[worker], routes[k], pair);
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
