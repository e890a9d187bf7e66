// The characters of a line of UTF-8 text.
#pragma once

#include <string>
#include <string_view>

namespace interlign::html {

inline bool is_ascii_letter(char32_t c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

bool has_letter(std::string_view text);

bool ends_sentence(std::string_view text);

// The text on one line, with single spaces and no soft hyphens. A line break in Chinese or
// Japanese is no space (CSS Text 3, "segment break transformation").
std::string unwrapped(std::string_view text);

}  // namespace interlign::html
