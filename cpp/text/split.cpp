#include "text/split.hpp"

#include <algorithm>
#include <string>

namespace interlign {
namespace {

constexpr size_t kShortestWholeRun = 3;  // Shorter runs are emitted anyway.
constexpr size_t kLongestWholeRun = 16;
constexpr size_t kMostParts = 4;
constexpr size_t kStringsBetweenPolls = 1 << 16;

bool is_ascii_letter(char byte) { return static_cast<unsigned char>((byte | 0x20) - 'a') < 26; }

class Cursor {
 public:
  Cursor(std::string_view text, std::span<const uint8_t> kinds) : text_(text), kinds_(kinds) {
    decode();
  }

  bool done() const { return position_ >= text_.size(); }
  size_t position() const { return position_; }
  uint8_t kind() const { return kind_; }

  std::string_view since(size_t begin) const { return text_.substr(begin, position_ - begin); }
  std::string_view character() const { return text_.substr(position_, next_ - position_); }

  // Passes a run of this kind with its marks, and counts its characters.
  size_t skip(uint8_t kind) {
    size_t count = 0;
    for (; kind_ == kind || (count > 0 && kind_ == kMark); advance()) count += kind_ == kind;
    return count;
  }

  // Passes letters and marks.
  void skip_word() {
    while (kind_ == kLetter || kind_ == kMark) {
      while (next_ < text_.size() && is_ascii_letter(text_[next_])) ++next_;
      advance();
    }
  }

  void advance() {
    position_ = next_;
    decode();
  }

 private:
  void decode() {
    if (done()) {
      kind_ = kSeparator;
      return;
    }
    const size_t lead = static_cast<unsigned char>(text_[position_]);
    next_ = position_ + 1;
    kind_ = kinds_[std::min(lead < 0x80 ? lead : continued(lead), kinds_.size() - 1)];
  }

  size_t continued(size_t code) {
    const int extra = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
    code &= 0x3F >> extra;
    for (int i = 0; i < extra && next_ < text_.size() && (text_[next_] & 0xC0) == 0x80; ++i) {
      code = code << 6 | (text_[next_++] & 0x3F);
    }
    return code;
  }

  std::string_view text_;
  std::span<const uint8_t> kinds_;
  size_t position_ = 0, next_ = 0;
  uint8_t kind_ = kSeparator;
};

// Appends the groups of thousands that follow a number's first digits: 12,345,678 or 1,23,45,678.
void join_thousands(Cursor& cursor, std::string& digits) {
  const std::string_view separator = cursor.character();
  std::string joined = digits;
  for (Cursor ahead = cursor; !ahead.done() && ahead.character() == separator;) {
    ahead.advance();
    const size_t begin = ahead.position(), count = ahead.skip(kDigit);
    if (count != 3 && (count != 2 || separator != ",")) return;
    joined += ahead.since(begin);
    if (count == 3) cursor = ahead, digits = joined;
  }
}

// Reads digits, and the further parts that are joined to them.
void read_number(Cursor& cursor, std::vector<std::string>& parts) {
  for (parts.clear();;) {
    const size_t begin = cursor.position(), count = cursor.skip(kDigit);
    std::string& part = parts.emplace_back(cursor.since(begin));
    if (count <= 3 && cursor.kind() >= kPoint && part[0] != '0') join_thousands(cursor, part);
    if (cursor.kind() < kOperator || cursor.kind() == kSpace || parts.size() == kMostParts) return;
    Cursor ahead = cursor;
    ahead.advance();
    if (ahead.kind() != kDigit) return;
    cursor = ahead;
  }
}

// The parts joined by points. Locales order and pad a date's parts differently, so those are
// sorted.
std::string compound(std::vector<std::string> parts, bool negative) {
  if (parts.size() == 3 && (parts[0].size() == 4 || parts[2].size() == 4)) {
    for (std::string& part : parts) part.erase(0, part.starts_with('0') && part.size() > 1);
    std::ranges::sort(parts);
  }
  std::string whole(negative, '-');
  for (const std::string& part : parts) whole.append(part).push_back('.');
  whole.pop_back();
  return whole;
}

}  // namespace

Sequences split(Context& context, std::span<const std::string_view> texts,
                std::span<const uint8_t> kinds, StringTable& strings) {
  Sequences result;
  std::vector<size_t> cuts;
  std::vector<std::string> parts;
  for (const std::string_view text : texts) {
    uint64_t text_hash = 0;
    const auto add = [&](std::string_view piece) {
      const uint64_t hash = hash_bytes(piece);
      text_hash = mix(text_hash + hash);
      result.ids.push_back(strings.add(piece, hash));
      if (result.ids.size() % kStringsBetweenPolls == 0) context.poll();
    };
    const auto emit = [&](size_t begin, size_t end) { add(text.substr(begin, end - begin)); };

    size_t word_begin = 0, word_end = text.npos;
    bool negative = false;
    for (Cursor cursor(text, kinds); !cursor.done();) {
      const uint8_t kind = cursor.kind();
      const size_t begin = cursor.position();
      if (kind == kSeparator || kind == kMark || kind >= kJoiner) {
        cursor.advance();
      } else if (kind == kLetter) {
        cursor.skip_word();
        emit(word_begin = begin, word_end = cursor.position());
      } else if (kind == kDigit) {
        read_number(cursor, parts);
        if (negative || parts.size() > 1) add(compound(parts, negative));
        for (const std::string& part : parts) add(part);
        negative = false;
        word_begin = begin, word_end = cursor.position();
      } else if (kind >= kSymbol) {
        const std::string_view symbol = cursor.character();
        do cursor.advance();
        while (!cursor.done() && cursor.character() == symbol);
        const bool single = cursor.position() == begin + symbol.size();
        const bool opens =
            begin == 0 || std::string_view(" \n\t(").find(text[begin - 1]) != text.npos;
        const bool closes = cursor.kind() == kSeparator || cursor.kind() >= kJoiner;
        const bool suffix = begin == word_end && word_end - word_begin <= 2;
        negative = kind == kMinus && single && opens && cursor.kind() == kDigit;
        if (kind == kMinus && single && closes && (opens || suffix)) {
          add("-");
        } else if (kind == kSymbol || (single && opens && closes)) {
          emit(begin, begin + symbol.size() * (single ? 1 : 2));
        }
      } else {
        cuts.clear();
        for (; cursor.kind() == kind || cursor.kind() == kMark; cursor.advance()) {
          if (cursor.kind() == kind) cuts.push_back(cursor.position());
        }
        const size_t length = cuts.size();
        cuts.push_back(cursor.position());
        if (kind == kSyllable && length >= kShortestWholeRun && length <= kLongestWholeRun) {
          emit(cuts.front(), cuts.back());
        }
        for (size_t i = 0; i < length; ++i) {
          emit(cuts[i], cuts[i + 1]);
          if (i + 1 < length) emit(cuts[i], cuts[i + 2]);
        }
      }
    }
    result.offsets.push_back(static_cast<int64_t>(result.ids.size()));
    result.hashes.push_back(text_hash);
  }
  return result;
}

}  // namespace interlign
