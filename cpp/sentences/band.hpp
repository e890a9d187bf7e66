// The part of the alignment table that is searched (Sakoe and Chiba 1978).
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace interlign::sentences {

constexpr int32_t kRowsBetweenPolls = 64;

// Node {i, j} stands between sentences: i source and j target sentences lie before it.
using Node = std::array<int32_t, 2>;

// Row first + r has the nodes from low[r] to high[r]. Both rise, and neighbouring rows overlap.
struct Band {
  int32_t first;
  std::vector<int32_t> low, high;

  int32_t rows() const { return static_cast<int32_t>(low.size()); }
  int32_t last() const { return first + rows() - 1; }
  int64_t size() const;  // In nodes.
  Band transposed() const;
};

// The nodes that a path should pass near, from its first to its last.
using Route = std::vector<Node>;

// Between two anchors, all of their rectangle if it is narrow, else a strip along its diagonal.
Band band_along(const Route& route, int32_t margin);

}  // namespace interlign::sentences
