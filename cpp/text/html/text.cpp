#include "text/html/text.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "text/html/elements.hpp"
#include "text/html/lines.hpp"

namespace interlign::html {
namespace {

// A block named like navigation is that only up to this size, or half the page: a class such as
// `has-nav` may also be on the container of everything.
constexpr size_t kMostNavigationBytes = 1500;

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

Text text_of(string_view tree) {
  Walk walk;
  walk.visit(tree);
  return walk.result();
}

}  // namespace interlign::html
