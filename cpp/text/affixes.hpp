// Headers and footers: the runs of words with which many texts begin or end.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign {

// How many ids both texts start with or, `from_end`, end with.
int64_t common_end(std::span<const int32_t> a, std::span<const int32_t> b, bool from_end);

// For each of the given texts, how many ids it starts with (or, `from_end`, ends with) that at
// least `company` of the others do too. Runs shorter than `shortest` count as 0.
std::vector<int64_t> shared_ends(Context& context, ListsView texts, std::span<const int64_t> rows,
                                 bool from_end, int64_t company, int64_t shortest);

}  // namespace interlign
