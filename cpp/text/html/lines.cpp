#include "text/html/lines.hpp"

#include <algorithm>
#include <cstdint>
#include <initializer_list>

namespace interlign::html {
namespace {

using std::string_view;

// The character at `position`, which moves past it.
char32_t next_character(string_view text, size_t& position) {
  char32_t c = static_cast<uint8_t>(text[position++]);
  if (c < 0x80) return c;
  int rest = c >= 0xF0 ? 3 : c >= 0xE0 ? 2 : 1;
  for (c &= 0x3F >> rest; rest-- && position < text.size();) c = c << 6 | (text[position++] & 0x3F);
  return c;
}

bool is_space(char32_t c) {
  if (c < 0x80) return c <= ' ';
  return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 ||
         c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000;
}

bool is_wide_punctuation(char32_t c) {
  return (c > 0x3000 && c < 0x3020 && c != 0x3005) || (c > 0xFF00 && c <= 0xFF20);
}

// Han and kana. Korean has spaces between words.
bool is_unspaced(char32_t c) {
  return (c >= 0x2E80 && c < 0x3130) || (c >= 0x3190 && c < 0xA000) ||
         (c >= 0xF900 && c < 0xFB00) || (c >= 0xFF00 && c < 0xFFA0) ||
         (c >= 0x20000 && c < 0x40000);
}

}  // namespace

bool has_letter(string_view text) {
  for (size_t position = 0; position < text.size();) {
    const char32_t c = next_character(text, position);
    const bool is_sign = (c >= 0x2000 && c < 0x2C00) || c == 0x3000 || is_wide_punctuation(c);
    if (is_ascii_letter(c) || (c >= 0xC0 && c != 0xD7 && !is_sign)) return true;
  }
  return false;
}

bool ends_sentence(string_view text) {
  const std::initializer_list<string_view> marks = {".",  "!",  "?",  ":", "。",
                                                    "！", "？", "：", "؟", "।"};
  return std::ranges::any_of(marks, [&](string_view mark) { return text.ends_with(mark); });
}

std::string unwrapped(string_view text) {
  std::string line;
  line.reserve(text.size());
  char32_t last = 0;
  bool spaced = false, broken = false;
  for (size_t position = 0; position < text.size();) {
    const size_t start = position;
    const char32_t c = next_character(text, position);
    if (is_space(c)) {
      spaced = true;
      broken |= c == '\n';
    } else if (c != 0xAD) {
      if (spaced && last) {
        const bool is_wrap = broken && ((is_unspaced(last) && is_unspaced(c)) ||
                                        is_wide_punctuation(last) || is_wide_punctuation(c));
        if (!is_wrap) line += ' ';
      }
      for (size_t i = start; i < position; ++i) line += text[i];
      last = c;
      spaced = broken = false;
    }
  }
  return line;
}

}  // namespace interlign::html
