#include "text/html/shape.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "text/html/elements.hpp"
#include "text/html/lines.hpp"

namespace interlign::html {
namespace {

// Counts the attributes of a tag as it was written, and moves `at` to its ">".
int64_t skip_attributes(string_view page, size_t& at) {
  int64_t count = 0;
  bool between = true;
  for (char last = 0; at < page.size() && page[at] != '>'; ++at) {
    const char c = page[at];
    const bool is_quote = last == '=' && (c == '"' || c == '\''),
               is_blank = static_cast<uint8_t>(c) <= ' ';
    if (is_quote) at = std::min(page.find(c, at + 1), page.size() - 1);
    count += between && !is_blank && !is_quote;
    between = is_blank || is_quote || c == '/';
    if (!is_blank) last = c;
  }
  return count;
}

}  // namespace

Shape shape_of(string_view page) {
  struct Open {
    std::vector<size_t>* places;  // In the stack, of the elements of its name.
    size_t blocks_end;            // One past the innermost block at or below it.
  };
  std::unordered_map<std::string, std::vector<size_t>> places_of;
  std::vector<Open> stack;
  const auto pop_to = [&](size_t size) {
    for (; stack.size() > size; stack.pop_back()) stack.back().places->pop_back();
  };
  Shape shape;
  int64_t unclosed = 0, root_attributes = 0;
  bool in_svg = false;
  for (size_t at = 0; (at = page.find('<', at)) != kNone && ++at < page.size();) {
    const bool closes = page[at] == '/';
    std::string name;
    for (at += closes; at < page.size() && static_cast<uint8_t>(page[at]) > ' ' &&
                       page[at] != '/' && page[at] != '>';
         ++at) {
      if (name.empty() && !is_ascii_letter(page[at])) break;
      name += is_ascii_letter(page[at]) ? page[at] | 32 : page[at];
    }
    if (name.empty()) continue;
    int64_t attributes = skip_attributes(page, at);
    if (name == "html" || name == "body")
      attributes = root_attributes += attributes;  // They merge.
    shape.attribute_pairs += std::min<int64_t>(attributes * attributes / 2, int64_t{1} << 32);
    ++shape.tags;
    const Element element = element_named(name);
    const bool is_block = element.kind >= kBlock, is_formatting = element.flags & kFormatting;
    const bool is_foreign = name == "svg" || name == "math";
    if (is_foreign || is_block || is_formatting || name == "span") in_svg = is_foreign && !closes;
    if (!closes && !in_svg && name == "script") {
      while ((at = page.find("</", at)) != kNone && !is_one_of(page.substr(at + 2, 1), {"s", "S"}))
        ++at;
      continue;
    }
    if (element.flags & (kVoid | kOptionalEnd)) continue;
    auto& places = places_of[name == "dt" ? "dd" : name == "rp" ? "rt" : name];
    const auto blocks_end = [&] { return stack.empty() ? 0 : stack.back().blocks_end; };
    if (closes) {
      if (!places.empty() && (is_block || places.back() >= blocks_end())) {
        unclosed -= is_formatting;
        pop_to(places.back());
      }
    } else if (!(in_svg && page[at - 1] == '/')) {  // Elsewhere, the slash in <x/> means nothing.
      const bool is_item = (element.flags & kItem) && !places.empty();
      if (is_item && places.back() + 1 == (is_block ? blocks_end() : stack.size()))
        pop_to(places.back());
      places.push_back(stack.size());
      stack.push_back({&places, is_block ? stack.size() + 1 : blocks_end()});
      shape.depth = std::max<int64_t>(shape.depth, stack.size());
      shape.unclosed_formatting = std::max(shape.unclosed_formatting, unclosed += is_formatting);
    }
  }
  return shape;
}

}  // namespace interlign::html
