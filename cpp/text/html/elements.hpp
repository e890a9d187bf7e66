// What each HTML element means for the text, and for the parser.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace interlign::html {

using std::string_view;
inline constexpr size_t kNone = string_view::npos;

enum Kind : uint8_t { kInline, kCode, kLink, kSkip, kBlock, kChrome, kContent, kHeading, kPre };
enum Flag : uint8_t { kVoid = 1, kRaw = 2, kOptionalEnd = 4, kFormatting = 8, kItem = 16 };
struct Element {
  Kind kind = kInline;
  uint8_t flags = 0;
};

Element element_named(string_view name);

template <class Visit>
void for_each_word(string_view text, Visit&& visit) {
  for (size_t start = 0, end; start < text.size(); start = end + 1) {
    end = std::min(text.find(' ', start), text.size());
    if (end > start) visit(text.substr(start, end - start));
  }
}

inline bool is_one_of(string_view word, std::initializer_list<string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace interlign::html
