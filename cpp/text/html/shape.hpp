// How costly a page will be to parse.
#pragma once

#include <cstdint>
#include <string_view>

namespace interlign::html {

// Estimates for a page as it was written. A parser takes time in proportion to the depth for each
// tag, reopens every unclosed formatting element in each later paragraph, and compares each
// attribute of a tag with all the others.
struct Shape {
  int64_t tags = 0, depth = 0, unclosed_formatting = 0, attribute_pairs = 0;
};

Shape shape_of(std::string_view page);

}  // namespace interlign::html
