#include "sentences/band.hpp"

#include <algorithm>

namespace interlign::sentences {

constexpr int32_t kMarginsOfDrift = 8;  // How far a path may leave the line between two anchors.

int64_t Band::size() const {
  int64_t nodes = 0;
  for (int32_t row = 0; row < rows(); ++row) nodes += high[row] - low[row] + 1;
  return nodes;
}

Band Band::transposed() const {
  const int32_t columns = high.back() - low.front() + 1;
  Band turned{low.front(), std::vector<int32_t>(columns), std::vector<int32_t>(columns)};
  for (int32_t c = 0, top = 0, bottom = 0; c < columns; ++c) {
    while (high[top] < turned.first + c) ++top;
    while (bottom + 1 < rows() && low[bottom + 1] <= turned.first + c) ++bottom;
    turned.low[c] = first + top;
    turned.high[c] = first + bottom;
  }
  return turned;
}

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

}  // namespace interlign::sentences
