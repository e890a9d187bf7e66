#include "sentences/monotone.hpp"

#include <algorithm>

#include "runtime/rows.hpp"

namespace interlign::sentences {
namespace {

constexpr int32_t kFirstMargin = 2, kWidestMargin = 512;
constexpr int32_t kMarginsOfDrift = 12;  // How far a path may leave the line between two anchors.
constexpr int64_t kMostCells = 1 << 22;  // A band that is this large is not widened.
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
        node.source - routes.back().front().source >= kShortestPiece)
      routes.push_back({node});
  }
  routes.back().push_back(end);
  return routes;
}

// Between two anchors, all of their rectangle if it is narrow, else a strip along its diagonal.
Band band_along(const Route& route, int32_t margin) {
  const Node first = route.front(), last = route.back();
  const int32_t rows = last.source - first.source + 1;
  Band band{first.source, std::vector(rows, last.target), std::vector(rows, first.target)};
  for (size_t k = 1; k < route.size(); ++k) {
    const Node from = route[k - 1], to = route[k];
    const int64_t height = to.source - from.source, width = to.target - from.target;
    const int64_t drift = int64_t{margin} * kMarginsOfDrift * std::max(height, width);
    for (int32_t step = 0; step <= height; ++step) {
      int64_t low = 0, high = width;
      if (height > 0) {
        low = std::max(low, (step * width - drift) / height);
        high = std::min(high, (step * width + drift) / height);
      }
      const int32_t row = from.source + step - first.source;
      band.low[row] = std::min(band.low[row], from.target + static_cast<int32_t>(low));
      band.high[row] = std::max(band.high[row], from.target + static_cast<int32_t>(high));
    }
  }
  // The margin applies to both sides: it takes in the rows nearby, and further columns.
  Band wide = band;
  for (int32_t row = 0; row < rows; ++row) {
    wide.low[row] = std::max(
        first.target, std::min(band.low[std::max(row - margin + 1, 0)], band.low[row] - margin));
    wide.high[row] = std::min(last.target, std::max(band.high[std::min(row + margin - 1, rows - 1)],
                                                    band.high[row] + margin));
  }
  return wide;
}

int64_t cells_of(const Band& band) {
  int64_t cells = 0;
  for (int32_t row = 0; row < band.rows(); ++row) cells += band.high[row] - band.low[row] + 1;
  return cells;
}

Path follow(Context& context, Lattice& lattice, const Route& route) {
  Path path = lattice.solve(context, band_along(route, kFirstMargin));
  for (int32_t margin = 2 * kFirstMargin; path.touches_edge && margin <= kWidestMargin;
       margin *= 2) {
    const Band band = band_along(route, margin);
    if (cells_of(band) > kMostCells) break;
    path = lattice.solve(context, band);
  }
  return path;
}

}  // namespace

Path align_monotone(Context& context, const Pair& pair, const Model& model,
                    const std::vector<Candidate>& anchors) {
  const auto routes = cut_into_pieces(anchors, {pair[0].size(), pair[1].size()});
  std::vector<Path> pieces(routes.size());
  PerWorker<Lattice> lattices(context, [&] { return Lattice(pair, model); });
  context.parallel_for(std::ssize(routes), [&](int64_t k, int worker) {
    pieces[k] = follow(context, lattices[worker], routes[k]);
  });
  Path whole;
  for (const Path& piece : pieces) {
    whole.beads.insert(whole.beads.end(), piece.beads.begin(), piece.beads.end());
    whole.evidence += piece.evidence;
  }
  return whole;
}

}  // namespace interlign::sentences
