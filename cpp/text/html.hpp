// The loops over every tag and character of a page. Parsing is left to an HTML5 library.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace interlign::html {

// UTF-8 text on one line, with single spaces and no soft hyphens. A line break in Chinese or
// Japanese is no space (CSS Text 3, "segment break transformation").
std::string unwrapped(std::string_view text);

struct Text {
  std::string all;    // A paragraph a line, without scripts, styles and marked-up navigation.
  std::string prose;  // Nor with code, lists of links, and blocks that are named like navigation.
  bool has_heading = false;
};

// `tree` is serialised as in section 13.3 of the HTML standard, so its tags nest properly.
Text text_of(std::string_view tree);

// Estimates for a page as it was written. A parser takes time in proportion to the depth for each
// tag, reopens every unclosed formatting element in each later paragraph, and compares each
// attribute of a tag with all the others.
struct Shape {
  int64_t tags = 0, depth = 0, unclosed_formatting = 0, attribute_pairs = 0;
};

Shape shape_of(std::string_view page);

}  // namespace interlign::html
