#include "text/html.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <unordered_map>
#include <vector>

namespace interlign::html {
namespace {

using std::string_view;
constexpr size_t kNone = string_view::npos;

// A block named like navigation is that only up to this size, or half the page: a class such as
// `has-nav` may also be on the container of everything.
constexpr size_t kMostNavigationBytes = 1500;

enum Kind : uint8_t { kInline, kCode, kLink, kSkip, kBlock, kChrome, kContent, kHeading, kPre };
enum Flag : uint8_t { kVoid = 1, kRaw = 2, kOptionalEnd = 4, kFormatting = 8, kItem = 16 };
struct Element {
  Kind kind = kInline;
  uint8_t flags = 0;
};

template <class Visit>
void for_each_word(string_view text, Visit&& visit) {
  for (size_t start = 0, end; start < text.size(); start = end + 1) {
    end = std::min(text.find(' ', start), text.size());
    if (end > start) visit(text.substr(start, end - start));
  }
}

Element element_named(string_view name) {
  static const auto elements = [] {
    std::unordered_map<string_view, Element> table;
    const auto kind = [&](Kind kind, string_view names) {
      for_each_word(names, [&](string_view word) { table[word].kind = kind; });
    };
    const auto flag = [&](Flag flag, string_view names) {
      for_each_word(names, [&](string_view word) { table[word].flags |= flag; });
    };
    kind(kBlock,
         "address blockquote br button caption center dd details dialog dir div dl dt fieldset "
         "figcaption figure form hgroup hr legend li menu nav ol option p search summary table td "
         "textarea th tr ul");
    kind(kChrome, "aside footer header");
    kind(kContent, "article main section");
    kind(kHeading, "h1 h2 h3 h4 h5 h6");
    kind(kPre, "listing plaintext pre xmp");
    kind(kCode, "code kbd samp tt x-code x-tt");
    kind(kLink, "a");
    kind(kSkip,
         "annotation datalist iframe noembed noframes noscript rp rt script select style svg "
         "template title");
    flag(kVoid,
         "area base basefont bgsound br col embed frame hr img input keygen link meta param source "
         "track wbr");
    flag(kRaw, "iframe noembed noframes noscript plaintext script style xmp");
    flag(kOptionalEnd, "a colgroup option p tbody td tfoot th thead tr");
    flag(kItem, "dd dt li rp rt");  // The next of its kind ends one.
    flag(kFormatting, "b big code em font i nobr s small strike strong tt u");
    return table;
  }();
  const auto found = elements.find(name);
  return found == elements.end() ? Element{} : found->second;
}

bool is_one_of(string_view word, std::initializer_list<string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_ascii_letter(char32_t c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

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

void append_unescaped(string_view text, std::string& output) {
  for (size_t at; (at = text.find('&')) != kNone;) {
    output.append(text.substr(0, at));
    text.remove_prefix(at);
    output += text.starts_with("&lt")   ? '<'
              : text.starts_with("&gt") ? '>'
              : text.starts_with("&nb") ? ' '
                                        : '&';
    text.remove_prefix(std::min(text.find(';'), text.size() - 1) + 1);
  }
  output.append(text);
}

bool names_navigation(string_view names) {
  std::string words(names);
  for (char& c : words) c = is_ascii_letter(c) ? c | 32 : ' ';
  bool found = words == "page header" || words == "site header";
  for_each_word(words, [&](string_view word) {
    found = found || word.ends_with("nav") || word.ends_with("footer") ||
            is_one_of(word, {"navbar", "navheader", "navigation", "navlinks", "menu", "mainmenu",
                             "topmenu", "breadcrumb", "breadcrumbs", "toc", "masthead",
                             "pagination", "pager", "cookie", "cookies"});
  });
  return found;
}

struct Tag {
  string_view name, role, classes, id;
  bool closes = false, has_href = false, hidden = false;
};

// Takes a serialised tag off the front: every attribute is ` name="value"`.
Tag take_tag(string_view& tree) {
  const auto take_until = [&](size_t end) {
    const string_view taken = tree.substr(0, end);
    tree.remove_prefix(taken.size());
    return taken;
  };
  Tag tag;
  tag.closes = tree.starts_with("</");
  take_until(tag.closes ? 2 : 1);
  tag.name = take_until(tree.find_first_of(" >"));
  while (tree.starts_with(' ')) {
    const string_view name = take_until(tree.find_first_of("= >", 2)).substr(1);
    string_view value;
    if (tree.starts_with("=\"")) {
      take_until(2);
      value = take_until(tree.find('"'));
      take_until(1);
    }
    if (name == "class") tag.classes = value;
    if (name == "id") tag.id = value;
    if (name == "role") tag.role = value;
    tag.has_href |= name == "href";
    tag.hidden |= name == "hidden";
  }
  take_until(1);
  return tag;
}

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

class Walk {
 public:
  void visit(string_view tree) {
    while (!tree.empty()) {
      const string_view text = tree.substr(0, tree.find('<'));
      tree.remove_prefix(text.size());
      if (!text.empty()) {
        add(text);
      } else if (tree.starts_with("<!--")) {
        tree.remove_prefix(std::min(tree.find("-->", 4), tree.size() - 3) + 3);
      } else if (const Tag tag = take_tag(tree); tag.closes) {
        if (!open_.empty() && open_.back().name == tag.name) close();
      } else {
        const Element element = element_named(tag.name);
        open(tag, element.kind);
        if (element.flags & kVoid) close();
        if (element.flags & kRaw) {
          const string_view raw = tree.substr(0, tree.find("</" + std::string(tag.name) + ">"));
          if (!depth_[kSkip]) pending_.append(raw);
          tree.remove_prefix(raw.size());
        }
      }
    }
    end_paragraph();
  }

  Text result() {
    // Elements that were never closed can put the whole page inside the navigation.
    const bool all_marked = covered(marked_, paragraphs_.size()).second == paragraphs_.size();
    if (all_marked) marked_.clear();
    const size_t most = std::max(kMostNavigationBytes, text_.size() / 2);
    std::erase_if(named_, [&](Span span) {
      const size_t bytes = start_of(span.end) - start_of(span.begin);
      return bytes > most || bytes == text_.size();
    });
    const auto marked = covered(marked_, paragraphs_.size()).first;
    const auto named = covered(named_, paragraphs_.size()).first;
    Text text{.all = {}, .prose = {}, .has_heading = headings_ > 0};
    for (size_t i = 0; i < paragraphs_.size(); ++i) {
      const auto line = string_view(text_).substr(start_of(i), start_of(i + 1) - start_of(i));
      if (!marked[i]) text.all += line;
      if (!marked[i] && !named[i] && paragraphs_[i].is_prose) text.prose += line;
    }
    for (std::string* lines : {&text.all, &text.prose})
      if (!lines->empty()) lines->pop_back();
    return text;
  }

 private:
  enum Navigation : uint8_t { kNo, kNamed, kUnlessTitled, kMarked };
  struct Open {
    string_view name;
    Kind kind;
    Navigation navigation;
    size_t start;  // A block's first paragraph, or where a link starts in the pending text.
    int64_t headings, titles;
  };
  struct Paragraph {
    size_t start;
    bool is_prose;
  };
  struct Span {
    size_t begin, end;
  };

  // For each paragraph, how many spans hold it; and the number of paragraphs that some span holds.
  static std::pair<std::vector<int>, size_t> covered(const std::vector<Span>& spans, size_t size) {
    std::vector<int> counts(size + 1);
    for (const Span span : spans) ++counts[span.begin], --counts[span.end];
    for (size_t i = 0; i < size; ++i) counts[i + 1] += counts[i];
    return {counts, size + 1 - std::ranges::count(counts, 0)};
  }

  size_t start_of(size_t i) const {
    return i < paragraphs_.size() ? paragraphs_[i].start : text_.size();
  }

  void add(string_view escaped) {
    if (depth_[kSkip]) return;
    const size_t start = pending_.size();
    append_unescaped(escaped, pending_);
    if (depth_[kLink] && !depth_[kHeading]) {
      linked_bytes_ += pending_.size() - start;
    } else if (!has_words_ && !depth_[kCode]) {
      has_words_ = has_letter(string_view(pending_).substr(start));
    }
  }

  void open(const Tag& tag, Kind kind) {
    if (depth_[kSkip] || (kind == kLink && !tag.has_href)) kind = kInline;
    Navigation navigation = kNo;
    if (!depth_[kSkip] && kind != kSkip) {
      if (tag.role == "main") kind = kContent;
      if (tag.name == "nav" || is_one_of(tag.role, {"navigation", "banner", "contentinfo", "search",
                                                    "menu", "menubar"})) {
        navigation = kMarked;
        kind = kBlock;
      } else if (kind == kChrome && !depth_[kContent]) {
        navigation = kUnlessTitled;  // Inside the content, these hold bylines and warnings.
      } else if (kind >= kBlock && (tag.name == "button" || names_navigation(tag.classes) ||
                                    names_navigation(tag.id))) {
        navigation = kNamed;
      }
    }
    if (kind >= kBlock) end_paragraph();
    // Scripts show one of several hidden alternatives, so nothing else separates them.
    if (tag.hidden) add(" ");
    const size_t start = kind >= kBlock ? paragraphs_.size() : pending_.size();
    open_.push_back({tag.name, kind, navigation, start, headings_, titles_});
    ++depth_[kind];
    links_ += kind == kLink;
    headings_ += kind == kHeading;
    titles_ += kind == kHeading && tag.name == "h1";
  }

  void close() {
    const Open element = open_.back();
    if (element.kind >= kBlock) end_paragraph();
    if (element.kind == kLink && depth_[kHeading] && element.start < pending_.size() &&
        is_one_of(string_view(pending_).substr(element.start), {"¶", "#", "§", "🔗"}))
      pending_.resize(element.start);  // A heading's permalink.
    open_.pop_back();
    --depth_[element.kind];
    const Span span{element.start, paragraphs_.size()};
    if (element.navigation == kMarked ||
        (element.navigation == kUnlessTitled && element.titles == titles_)) {
      marked_.push_back(span);
    } else if (element.navigation == kNamed && element.headings == headings_) {
      named_.push_back(span);
    }
  }

  void end_paragraph() {
    for (string_view rest = pending_; !rest.empty();) {
      const string_view part = rest.substr(0, depth_[kPre] ? rest.find('\n') : kNone);
      rest.remove_prefix(std::min(part.size() + 1, rest.size()));
      const std::string line = unwrapped(part);
      if (line.empty()) continue;
      // Link density, as in Kohlschütter et al. (2010), "Boilerplate detection".
      const bool is_menu = links_ > 2 && 2 * linked_bytes_ > line.size() && !ends_sentence(line);
      const bool is_prose = !depth_[kPre] && !is_menu && (has_words_ || !has_letter(line));
      paragraphs_.push_back({text_.size(), is_prose});
      text_.append(line).push_back('\n');
    }
    pending_.clear();
    links_ = linked_bytes_ = 0;
    has_words_ = false;
  }

  std::string text_, pending_;
  std::vector<Paragraph> paragraphs_;
  std::vector<Span> marked_, named_;
  std::vector<Open> open_;
  std::array<int64_t, kPre + 1> depth_{};  // How many elements of each kind are open.
  int64_t headings_ = 0, titles_ = 0;
  size_t links_ = 0, linked_bytes_ = 0;  // Of the pending text.
  bool has_words_ = false;               // Outside its links and code.
};

}  // namespace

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

Text text_of(string_view tree) {
  Walk walk;
  walk.visit(tree);
  return walk.result();
}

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
