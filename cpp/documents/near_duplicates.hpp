// Finds the texts of one collection whose sets of words are nearly equal.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign {

struct IndexPairs {
  std::vector<int32_t> firsts, seconds;
};

// A maximum spanning forest, by the Jaccard index of their words, of the given rows of the texts.
// An edge joins two rows of one block with at least that index. MinHash proposes the edges.
IndexPairs similar_pairs(Context& context, ListsView texts, int64_t word_count,
                         std::span<const int32_t> rows, std::span<const int64_t> blocks,
                         double least_jaccard);

// For each of so many nodes, the lowest node of its connected component.
std::vector<int32_t> components(int32_t count, std::span<const int32_t> firsts,
                                std::span<const int32_t> seconds);

}  // namespace interlign
