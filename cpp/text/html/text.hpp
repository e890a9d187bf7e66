// The paragraphs of a page. Parsing is left to an HTML5 library.
#pragma once

#include <string>
#include <string_view>

namespace interlign::html {

struct Text {
  std::string all;    // A paragraph a line, without scripts, styles and marked-up navigation.
  std::string prose;  // Nor with code, lists of links, and blocks that are named like navigation.
  bool has_heading = false;
};

// `tree` is serialised as in section 13.3 of the HTML standard, so its tags nest properly.
Text text_of(std::string_view tree);

}  // namespace interlign::html
