// Cuts UTF-8 text into sentences. The caller's tables say what each character is, and which words
// are abbreviations. A boundary in doubt is cut and marked, so that the alignment can merge it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/context.hpp"
#include "text/string_table.hpp"

namespace interlign::sentences {

// A sentence's shape is its ending plus flags. python/interlign/sentences/splitting.py has the
// same.
enum Shape : uint8_t {
  kOpen,
  kStop,
  kQuestion,
  kExclamation,
  kColon,
  kPause,
  kPhrase,    // A space in Thai or Lao, or a Tibetan shad: it ends phrases as well as sentences.
  kDoubtful,  // More often than not, the sentence goes on.
  kBeforeLowerCase = 8,
  kShort = 16,
  kEndsParagraph = 32,
  kClosesQuote = 64,
  kBeforeQuote = 128,
  kBlank = 255,
};

inline int ending_of(uint8_t shape) { return shape & 7; }

enum class Glyph : uint8_t {
  other,
  space,
  line_break,
  mark,
  digit,
  upper,
  lower,
  caseless,
  ideograph,
  phrasal,  // Thai and Lao letters are phrasal.
  period,
  ellipsis,
  stop,
  question,
  exclamation,
  shad,
  colon,
  pause,
  quote,
  open_quote,
  close_quote,
  open_bracket,
  close_bracket,
  dash,
};

// Bits for each listed word.
enum WordRole : uint8_t {
  kTitle = 1,         // Its period never ends a sentence.
  kAbbreviation = 2,  // Its period ends one only before a starter.
  kBeforeNumber = 4,  // An abbreviation if a number follows.
  kStarter = 8,       // With a capital, it starts a sentence.
  kContinuer = 16,    // No sentence starts with these letters.
};

struct SegmentationRules {
  std::span<const uint8_t> glyphs;       // By code point; the last entry serves all higher ones.
  std::span<const uint8_t> typed_stops;  // By code point / 16: an ASCII stand-in for a full stop.
  const StringTable& words;
  std::span<const uint8_t> roles;  // By word.
  bool ordinal_periods;            // Whether "3." may mean "third".
  bool presplit;                   // A sentence a line; blank lines are kept.
};

struct Segments {
  std::string text;  // A sentence a line.
  std::vector<uint8_t> shapes;
  std::vector<int64_t> text_offsets{0}, sentence_offsets{0};  // By document.
};

Segments segment(Context& context, std::span<const std::string_view> texts,
                 const SegmentationRules& rules);

}  // namespace interlign::sentences
