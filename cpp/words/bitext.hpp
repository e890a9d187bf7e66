// Sentence pairs as the core sees them: numbers for tokens, and what Python decided about each.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "runtime/views.hpp"

namespace interlign::words {

// A view is one way to group tokens into terms. View 0 is the word; the others are its prefixes.
inline constexpr int kViews = 3;
inline constexpr int kSpellingBytes = 16;

template <class T>
using BothSides = std::array<T, 2>;  // Source, then target.

// What the lexicon says of a token; see glossary.hpp.
inline constexpr int kGlosses = 10, kWordClasses = 7, kRankBits = 16;
inline constexpr uint32_t kGlossIds = 1 << 24;
struct Gloss {
  uint32_t id : 24;
  uint32_t weight : 8;
};

// Weights from 0 to 1 are kept in a byte.
inline uint8_t to_byte(float weight) {
  return static_cast<uint8_t>(std::clamp(weight, 0.0f, 1.0f) * 255 + 0.5f);
}
inline float from_byte(uint32_t byte) { return static_cast<float>(byte) * (1.0f / 255); }

// One distinct token. Terms are numbered from the commonest, and the last one is the unknown term.
struct Form {
  uint64_t bigrams[2];  // A bit for each pair of neighbouring letters.
  int32_t terms[kViews];
  uint32_t exact;      // Hashes: of the token as written,
  uint32_t vowelless;  // and of its consonants.
  uint8_t bigram_count;
  uint8_t length;
  bool is_punctuation : 1;
  bool has_digit : 1;
  bool is_capitalised : 1;
  char spelling[kSpellingBytes];  // In lower-case ASCII, cut or padded with zeros.
  uint8_t commonness;  // In its language: 1 - log2(rank) / kRankBits, or 0 if it is not listed.
  uint8_t classes[kWordClasses];
  Gloss glosses[kGlosses];  // The heaviest first; the unused weigh 0.
};

struct Sentence {
  std::span<const int32_t> tokens;
  const Form* forms;

  int size() const { return static_cast<int>(tokens.size()); }
  const Form& operator[](int position) const { return forms[tokens[position]]; }
  int32_t word(int position) const { return (*this)[position].terms[0]; }
};

using SentencePair = BothSides<Sentence>;

struct BlockSide {
  std::span<const int64_t> offsets;
  std::span<const int32_t> tokens;
  std::span<const Form> forms;

  int64_t size() const { return static_cast<int64_t>(offsets.size()) - 1; }
  Sentence operator[](int64_t index) const {
    return {tokens.subspan(offsets[index], offsets[index + 1] - offsets[index]), forms.data()};
  }
};

struct Bitext {
  BothSides<BlockSide> sides;

  int64_t size() const { return sides[0].size(); }
  SentencePair operator[](int64_t index) const { return {sides[0][index], sides[1][index]}; }
};

inline bool has_empty_side(const SentencePair& pair) {
  return pair[0].size() == 0 || pair[1].size() == 0;
}

}  // namespace interlign::words
