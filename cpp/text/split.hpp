// Cuts UTF-8 text into numbered strings. The caller's table says what each character is, so a
// table with only kSeparator and kLetter splits at white space.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/context.hpp"
#include "text/string_table.hpp"

namespace interlign {

enum CharacterKind : uint8_t {
  kSeparator,
  kLetter,    // A run is one string.
  kDigit,     // A run is one string.
  kMark,      // Belongs to the character before it.
  kUnspaced,  // A run "abc" gives a, ab, b, bc, c.
  kSyllable,  // Like kUnspaced, after the whole run if that is a likely word.
  kSymbol,    // One string, or two of them if it is doubled, as in C++.
  kOperator,  // A symbol where it stands alone; between digits, a kJoiner.
  kMinus,     // A kOperator that is also a sign, before a number or after a very short word.
  kJoiner,    // Between digits, it joins them into one more string: 3.9.1, 2:1.
  kPoint,     // A kJoiner that may group thousands instead.
  kSpace,     // A kSeparator that may group thousands.
};

// Text i is ids[offsets[i]] to ids[offsets[i + 1]].
struct Sequences {
  std::vector<int32_t> ids;
  std::vector<int64_t> offsets{0};
  std::vector<uint64_t> hashes;  // Equal for texts with the same strings in the same order.
};

// `kinds` is indexed by code point; its last entry serves all higher ones. '\n' must separate.
Sequences split(Context& context, std::span<const std::string_view> texts,
                std::span<const uint8_t> kinds, StringTable& strings);

}  // namespace interlign
