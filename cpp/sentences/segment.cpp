#include "sentences/segment.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace interlign::sentences {
namespace {

using enum Glyph;

constexpr size_t kShortBytes = 30;
constexpr size_t kLookAhead = 160;  // In bytes. It bounds every scan, so time is linear.
constexpr int kLongestAbbreviation = 4, kLongestOrdinal = 3;  // In letters and digits.
constexpr int kLongestSpeechTag = 5;                          // In words.
constexpr int kShortestPhrase = 9;                            // In Thai or Lao characters.

bool is_letter(Glyph glyph) { return glyph >= upper && glyph <= phrasal; }
bool is_terminal(Glyph glyph) { return glyph >= period && glyph <= shad; }
bool is_quote(Glyph glyph) { return glyph >= quote && glyph <= close_quote; }

struct Character {
  uint32_t code;
  Glyph glyph;
  size_t begin, end;
};

class Segmenter {
 public:
  Segmenter(const SegmentationRules& rules, Segments& out) : rules_(rules), out_(out) {
    for (int byte = 0; byte < 128; ++byte) {
      const auto glyph = static_cast<Glyph>(rules.glyphs[byte]);
      plain_[byte] = glyph == space || glyph == digit || is_letter(glyph) || byte == ',';
    }
  }

  void add(Context& context, std::string_view document) {
    first_ = out_.shapes.size();
    for (size_t begin = 0, lines = 0; begin < document.size(); ++lines) {
      if (lines % 4096 == 0) context.poll();
      const size_t end = std::min(document.find('\n', begin), document.size());
      text_ = document.substr(begin, end - begin);
      if (!rules_.presplit) {
        split_line();
      } else if (!emit(0, text_.size())) {
        end_paragraph();
        out_.text.push_back('\n');
        out_.shapes.push_back(kBlank);
      }
      begin = end + 1;
    }
    out_.text_offsets.push_back(std::ssize(out_.text));
    out_.sentence_offsets.push_back(std::ssize(out_.shapes));
  }

 private:
  Character at(size_t begin) const {
    if (begin >= text_.size()) return {0, line_break, text_.size(), text_.size()};
    uint32_t code = static_cast<uint8_t>(text_[begin]);
    size_t end = begin + 1;
    if (code >= 0x80) {
      code &= code >= 0xF0 ? 0x07 : code >= 0xE0 ? 0x0F : 0x1F;
      while (end < text_.size() && (text_[end] & 0xC0) == 0x80)
        code = code << 6 | (text_[end++] & 0x3F);
    }
    return {code,
            static_cast<Glyph>(rules_.glyphs[std::min<size_t>(code, rules_.glyphs.size() - 1)]),
            begin, end};
  }
  Character before(size_t end) const {
    if (end == 0) return {0, line_break, 0, 0};
    while (--end > 0 && (text_[end] & 0xC0) == 0x80) continue;
    return at(end);
  }
  // The first character from `begin` on, or the last before `end`, that fails the test.
  template <class Test>
  Character skip(size_t begin, Test test, size_t limit = kLookAhead) const {
    Character c = at(begin);
    while (c.begin < text_.size() && c.begin - begin < limit && test(c.glyph)) c = at(c.end);
    return c;
  }
  template <class Test>
  Character skip_back(size_t end, Test test, size_t limit = kLookAhead) const {
    Character c = before(end);
    while (c.end > 0 && end - c.end < limit && test(c.glyph)) c = before(c.begin);
    return c;
  }
  static bool is_blank(Glyph glyph) { return glyph == space || glyph == line_break; }
  static bool is_wordlike(Glyph glyph) { return is_letter(glyph) || glyph == mark; }
  static bool is_opener(Glyph glyph) {
    return glyph == space || glyph == dash || glyph == open_bracket || is_quote(glyph);
  }
  int characters(size_t begin, size_t end) const {
    return static_cast<int>(std::count_if(text_.begin() + begin,
                                          text_.begin() + std::min(end, begin + kLookAhead),
                                          [](char byte) { return (byte & 0xC0) != 0x80; }));
  }
  uint8_t role(size_t begin, size_t end) const {
    const int32_t word = rules_.words.find(text_.substr(begin, end - begin));
    return word < 0 ? 0 : rules_.roles[word];
  }

  // Appends the trimmed text, if there is any. Without an ending, its last mark gives one.
  bool emit(size_t begin, size_t end, std::optional<Shape> ending = {}) {
    begin = skip(begin, is_blank, text_.size()).begin;
    if (begin >= end) return false;
    end = skip_back(end, is_blank, text_.size()).end;
    const Glyph first = at(begin).glyph;
    size_t previous = out_.shapes.size();
    if (previous-- > first_ && out_.shapes[previous] != kBlank)
      out_.shapes[previous] |=
          (first == lower) * kBeforeLowerCase + (is_quote(first) || first == dash) * kBeforeQuote;

    bool quoted = false;
    const Character last = skip_back(end, [&](Glyph glyph) {
      quoted |= is_quote(glyph);
      return glyph == space || glyph == mark || glyph == close_bracket || is_quote(glyph);
    });
    const Glyph glyph = glyph_in_context(last);
    const Shape by_mark = glyph == question      ? kQuestion
                          : glyph == exclamation ? kExclamation
                          : is_terminal(glyph)   ? kStop
                          : glyph == colon       ? kColon
                          : glyph == pause       ? kPause
                                                 : kOpen;
    out_.shapes.push_back(ending.value_or(by_mark) + (end - begin < kShortBytes) * kShort +
                          quoted * kClosesQuote);
    out_.text.append(text_.substr(begin, end - begin)).push_back('\n');
    return true;
  }

  void end_paragraph() {
    if (out_.shapes.size() == first_ || out_.shapes.back() == kBlank) return;
    if (ending_of(out_.shapes.back()) >= kPhrase) out_.shapes.back() &= ~7;
    out_.shapes.back() |= kEndsParagraph;
  }

  // Hindi is typed with | for its stop, Greek with ; for its question mark, Armenian with :.
  Glyph glyph_in_context(const Character& c) const {
    if (c.code == 0x1361 && at(c.end).code == c.code) return stop;  // Two Ethiopic word spaces.
    if (c.code != '|' && c.code != ';' && c.code != ':') return c.glyph;
    const size_t block =
        skip_back(c.begin, [](Glyph g) { return g == space || g == colon; }, 2).code / 16;
    if (block >= rules_.typed_stops.size() || rules_.typed_stops[block] != c.code) return c.glyph;
    return c.code == ';' ? question : stop;
  }

  void split_line() {
    start_ = 0;
    straight_quotes_ = 0;
    bracket_end_ = 0;
    introduced_ = false;
    uncased_.reset();
    for (size_t place = 0; place < text_.size();) {
      if (plain_[static_cast<uint8_t>(text_[place])]) {
        if (text_[place++] != ' ' || place >= text_.size() || (text_[place] & 0x80) == 0) continue;
        if (ends_phrase(place - 1)) cut(place, kPhrase);
        continue;
      }
      const Character c = at(place);
      const Glyph glyph = glyph_in_context(c);
      place = c.end;
      if (is_terminal(glyph)) {
        place = consider(c, glyph);
      } else if (glyph == line_break) {
        cut(place, {});
        end_paragraph();
      } else if (c.code == '(' || c.code == 0xFF08) {  // A short aside is never cut.
        const size_t length =
            text_.substr(place, kLookAhead / 2).find(c.code == '(' ? ")" : "\xEF\xBC\x89");
        if (length != std::string_view::npos && skip(start_, is_blank).begin < c.begin)
          bracket_end_ = std::max(bracket_end_, place + length);
      } else if (is_quote(glyph)) {
        straight_quotes_ += c.code == '"';
        if (glyph != close_quote) introduced_ = skip_back(c.begin, is_blank).glyph == colon;
      }
    }
    cut(text_.size(), {});
    end_paragraph();
  }

  void cut(size_t end, std::optional<Shape> ending) {
    emit(start_, end, ending);
    start_ = end;
  }

  // Thai and Lao put spaces around numbers and between clauses too. A short run of letters after
  // one is a classifier or an item of a list, unless a number follows it.
  bool ends_phrase(size_t place) const {
    if (at(place + 1).glyph != phrasal) return false;
    const Glyph last = skip_back(place, [](Glyph g) { return g == space || g == mark; }).glyph;
    if (last != phrasal && last != digit && last != close_bracket && last != close_quote)
      return false;
    if (role(skip_back(place, is_wordlike).end, place) & kContinuer) return false;
    const size_t end = skip(place + 1, is_wordlike).begin;
    const bool counts = last != digit && at(end).glyph == space && at(end + 1).glyph == digit;
    if (characters(start_, place) < kShortestPhrase ||
        (characters(place + 1, end) < kShortestPhrase && !counts))
      return false;
    for (Character c = at(place + 1); c.end <= std::min(end, place + 25) && c.begin < end;
         c = at(c.end)) {
      if (role(place + 1, c.end) & kContinuer) return false;
    }
    return true;
  }

  // The end of the quotes, brackets and footnote marks that close a sentence.
  size_t skip_closers(size_t place, bool& quoted) {
    while (true) {
      const Character gap = at(place), c = gap.glyph == space ? at(gap.end) : gap;
      const bool adjacent = gap.glyph != space, free = is_blank(at(c.end).glyph);
      const bool closes = c.code == '"'
                              ? (adjacent && free) || (straight_quotes_ % 2 && (adjacent || free))
                          : c.glyph == close_quote ? adjacent || free
                                                   : is_quote(c.glyph) && adjacent && free;
      const size_t note =
          c.code == '[' && adjacent ? text_.substr(place, 24).find(']') : std::string_view::npos;
      if (closes || c.glyph == close_bracket || (c.glyph == mark && adjacent)) {
        quoted |= closes;
        straight_quotes_ += c.code == '"';
        place = c.end;
      } else if (note != std::string_view::npos) {
        place += note + 1;
      } else {
        return place;
      }
    }
  }

  // Cuts after the mark if a sentence ends there. Gives the place to read on from.
  size_t consider(const Character& first, Glyph glyph) {
    size_t marks_end = first.end;
    for (Character c = at(marks_end);; c = at(marks_end = c.end)) {
      if (c.glyph == space && is_terminal(at(c.end).glyph) && is_blank(at(at(c.end).end).glyph))
        c = at(c.end);
      if (!is_terminal(c.glyph) && c.code != first.code) break;
      if (glyph == period) glyph = c.glyph == period ? ellipsis : c.glyph;
    }
    bool quoted = false;
    const size_t end = skip_closers(marks_end, quoted);
    const Character next = skip(end, [](Glyph g) { return g == space; });
    const Character letter = skip(next.begin, is_opener);
    const Character last = skip_back(first.begin, [](Glyph g) { return g == mark; });
    const bool spaced = next.begin > end;
    const bool needs_space = first.code < 0x80
                                 ? last.glyph != ideograph || letter.glyph != ideograph
                                 : glyph == ellipsis && !quoted;
    if (next.glyph == line_break || end <= bracket_end_ || (!spaced && needs_space) ||
        (!spaced && last.glyph == digit && next.glyph == digit && glyph == stop) ||
        next.glyph == pause || next.glyph == colon || is_terminal(at(next.begin).glyph) ||
        (glyph == stop && at(next.end).code == first.code) || is_numbering(first.begin))
      return end;
    // The Khmer "etc." is a letter between two stops.
    if (glyph == stop && before(last.begin).code == first.code) return end;

    std::optional<Shape> ending;
    if (glyph == shad) {
      if (characters(start_, end) < 2 * kShortestPhrase) return end;
      ending = kPhrase;
    } else if (glyph == period && end == marks_end) {
      const auto verdict = judge_period(first, letter);
      if (!verdict) return end;
      if (*verdict == kDoubtful) ending = kDoubtful;
    } else if (letter.glyph == lower) {
      if (quoted || glyph == ellipsis || next.begin < letter.begin || !is_uncased()) return end;
    } else if (quoted && next.begin == letter.begin) {
      // Speech may be followed by its speaker: "Why?" Ann asked. Without case, after any mark.
      if (role(letter.begin, letter.end) & kContinuer) return end;
      const bool cased = letter.glyph == upper || letter.glyph == digit;
      if (!introduced_ && (!cased || glyph != period) && is_speech_tag(letter)) ending = kDoubtful;
    } else if (first.code == ':' && marks_end == first.end && last.code >= 0x1200) {
      ending = kDoubtful;  // Ethiopic types its stop as two colons, and has a colon as well.
    }
    cut(end, ending);
    return end;
  }

  // Whether the sentence so far is a label such as "2.", "10.3.", "IV." or "§ 4.".
  bool is_numbering(size_t end) const {
    if (end - start_ > 24) return false;
    int letters = 0, roman = 0;
    for (Character c = at(start_); c.begin < end; c = at(c.end)) {
      letters += is_letter(c.glyph) ? 1 + (c.glyph != upper && c.glyph != lower) : 0;
      roman += c.code < 0x80 &&
               std::string_view("IVXivx").find(static_cast<char>(c.code)) != std::string_view::npos;
    }
    return (letters <= 1 || letters == roman) &&
           (at(end).glyph == period || at(end).code == 0xFF0E || letters == 0) &&
           at(end).glyph != question && at(end).glyph != exclamation;
  }

  // Whether the line so far is one word and a number, such as "Table 9.27".
  bool is_caption(size_t end) const {
    const Character gap = skip_back(end, [](Glyph g) { return g == digit || g == period; });
    return start_ == 0 && gap.glyph == space && is_letter(before(gap.begin).glyph) &&
           skip_back(gap.begin, is_wordlike).end == skip(0, is_blank).begin;
  }

  // Whether a short clause without a quotation of its own comes next.
  bool is_speech_tag(const Character& first) const {
    int halves = 2;
    const Character end = skip(first.begin, [&](Glyph glyph) {
      halves += glyph == space ? 2 : glyph == ideograph;
      return !is_terminal(glyph) && !is_quote(glyph) && glyph != pause && glyph != colon;
    });
    return halves <= 2 * kLongestSpeechTag && end.glyph != colon && end.glyph != question &&
           (first.glyph != upper ||
            !(role(first.begin, skip(first.begin, is_wordlike).begin) & kStarter));
  }

  // Whether the line is typed without capitals.
  bool is_uncased() {
    if (!uncased_)
      uncased_ = skip(0, [](Glyph g) { return g != upper; }, text_.size()).glyph != upper;
    return *uncased_;
  }

  // Nothing if the sentence goes on after a single period; else kStop or kDoubtful.
  std::optional<Shape> judge_period(const Character& dot, const Character& next) {
    const size_t word_end = before(dot.begin).glyph == space ? before(dot.begin).begin : dot.begin;
    const Character outside = skip_back(word_end, is_wordlike);
    const int length = characters(outside.end, word_end);
    const Glyph initial = at(outside.end).glyph;
    const Character after = skip(next.begin, is_wordlike);
    const bool starts = after.glyph != period && (role(next.begin, after.begin) & kStarter);
    const bool goes_on = next.glyph == lower && !is_uncased();

    if (length == 0) {
      const Character sign = skip_back(word_end, [](Glyph g) { return g == digit; });
      const int digits = characters(sign.end, word_end);
      if (goes_on || (digits > 0 && is_caption(word_end))) return {};
      if (!rules_.ordinal_periods || digits == 0 || digits > kLongestOrdinal || starts ||
          (!is_blank(sign.glyph) && sign.glyph != open_bracket && sign.glyph != dash))
        return kStop;
      // "am 3. Mai" follows a short word in lower case; "Kapitel 3. Dann" does not.
      const size_t previous = skip_back(sign.begin, is_wordlike).end;
      if (next.glyph == digit || characters(previous, sign.begin) <= 3) return {};
      return kDoubtful;
    }
    const uint8_t listed = role(outside.end, word_end);
    if ((listed & kTitle) || ((listed & kBeforeNumber) && (next.glyph == digit || goes_on)))
      return {};
    const bool dotted =
        outside.glyph == period && length <= 2 && is_wordlike(before(outside.begin).glyph);
    const bool lone = length == 1 && initial != ideograph && outside.glyph != digit &&
                      !(is_quote(outside.glyph) && is_letter(before(outside.begin).glyph)) &&
                      (initial != lower || next.glyph != upper || after.glyph == period);
    if ((listed & kAbbreviation) || dotted || lone)
      return starts ? std::optional(kStop) : std::nullopt;
    if (goes_on) return length > 2 * kLongestAbbreviation ? std::optional(kDoubtful) : std::nullopt;
    if (length > kLongestAbbreviation || initial == ideograph || starts) return kStop;
    const auto word = text_.substr(outside.end, word_end - outside.end);
    const bool consonants =
        initial == upper && before(word_end).glyph == lower &&
        word.find_first_not_of("BCDFGHJKLMNPRSTVWZbcdfghjklmnprstvwz") == word.npos;
    const bool numbered = next.glyph == digit && initial != caseless &&
                          skip(next.begin, [](Glyph g) { return g == digit; }).glyph != period;
    return consonants || numbered ? kDoubtful : kStop;
  }

  const SegmentationRules& rules_;
  Segments& out_;
  std::array<bool, 256> plain_{};  // Bytes that need no thought.
  size_t first_ = 0;               // The document's first sentence.
  std::string_view text_;          // The line.
  size_t start_ = 0, bracket_end_ = 0, straight_quotes_ = 0;
  bool introduced_ = false;  // Whether a colon led to the last quotation.
  std::optional<bool> uncased_;
};

}  // namespace

Segments segment(Context& context, std::span<const std::string_view> texts,
                 const SegmentationRules& rules) {
  Segments out;
  size_t bytes = 0;
  for (const std::string_view text : texts) bytes += text.size() + 1;
  out.text.reserve(bytes + bytes / 32);
  Segmenter segmenter(rules, out);
  for (const std::string_view text : texts) segmenter.add(context, text);
  return out;
}

}  // namespace interlign::sentences
