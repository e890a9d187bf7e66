// Signatures by which near-duplicate texts can be found.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign {

constexpr int kMinHashBins = 16;

// One-permutation hashing (Li, Owen and Zhang 2012) of the sets of ids in the given rows. Each bin
// holds a byte of its least hash, or 0 if it is empty.
void minhash(Context& context, ListsView texts, std::span<const int32_t> rows,
             MatrixView<uint8_t> signatures);

}  // namespace interlign
