// Fills in the parts of a Form that follow from its spelling.
#pragma once

#include <bit>
#include <string_view>

#include "text/string_table.hpp"
#include "words/bitext.hpp"

namespace interlign::words {

// `spelling` is the token in lower-case ASCII.
inline void spell(Form& form, std::string_view token, std::string_view spelling) {
  spelling = spelling.substr(0, kSpellingBytes);
  form.length = static_cast<uint8_t>(spelling.copy(form.spelling, kSpellingBytes));
  form.exact = static_cast<uint32_t>(hash_bytes(token));
  form.is_punctuation = true;
  uint64_t consonants = 0, previous = 0;
  const auto add_bigram = [&](uint64_t letter) {
    const uint64_t bit = mix(previous << 8 | letter) % 128;
    form.bigrams[bit / 64] |= uint64_t{1} << bit % 64;
    previous = letter;
  };
  for (const unsigned char letter : spelling) {
    const bool is_digit = letter >= '0' && letter <= '9';
    form.has_digit |= is_digit;
    if (is_digit || (letter >= 'a' && letter <= 'z')) form.is_punctuation = false;
    if (std::string_view("aeiouy").find(letter) == std::string_view::npos)
      consonants = mix(consonants + letter);
    // Letters that languages trade for each other are one letter here.
    constexpr std::string_view kTraded = "cqyjwz", kFor = "kkiivs";
    const size_t traded = kTraded.find(letter);
    const uint64_t sound = traded == kTraded.npos ? letter : kFor[traded];
    if (is_digit || (sound != previous && (letter != 'h' || previous == 0))) add_bigram(sound);
  }
  add_bigram(0);
  form.bigram_count =
      static_cast<uint8_t>(std::popcount(form.bigrams[0]) + std::popcount(form.bigrams[1]));
  form.vowelless = consonants ? static_cast<uint32_t>(consonants) : form.exact;
}

}  // namespace interlign::words
