// Literals are the words that both languages write alike: numbers, symbols and names. Their order
// tells apart documents whose bags of terms are equal, such as "30 x 40" and "40 x 30".
#pragma once

#include <cstdint>
#include <span>

#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign {

// A literal's code is even for a number or symbol, and odd for a name.
constexpr int kLiteralKinds = 2, kMostLiterals = 32;

// The codes of the given texts' words, without the negative ones; the first kMostLiterals of each
// kind. The result has no values.
Csr<char> find_literals(Context& context, ListsView texts, std::span<const int32_t> rows,
                        std::span<const int32_t> codes);

// Equal for lists with the same numbers in the same order, and the same names in any.
uint64_t hash_literals(std::span<const int32_t> codes);

// For each pair of lists and each kind: the two lengths, the size of their intersection as
// multisets, and the length of their longest common subsequence.
constexpr int kLiteralCounts = 4;
void compare_literals(Context& context, ListsView source, ListsView target,
                      std::span<const int32_t> rows, std::span<const int32_t> cols,
                      MatrixView<uint8_t> counts);

}  // namespace interlign
