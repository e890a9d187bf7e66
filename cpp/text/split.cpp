#include "text/split.hpp"

#include <algorithm>

namespace interlign {
namespace {

constexpr size_t kShortestWholeRun = 3;  // Shorter runs are emitted anyway.
constexpr size_t kLongestWholeRun = 16;
constexpr size_t kStringsBetweenPolls = 1 << 16;

class Cursor {
 public:
  Cursor(std::string_view text, std::span<const uint8_t> kinds) : text_(text), kinds_(kinds) {
    decode();
  }

  bool done() const { return position_ >= text_.size(); }
  size_t position() const { return position_; }
  uint8_t kind() const { return kind_; }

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
    size_t code = static_cast<unsigned char>(text_[position_]);
    next_ = position_ + 1;
    if (code >= 0x80) {
      const int extra = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
      code &= 0x3F >> extra;
      for (int i = 0; i < extra && next_ < text_.size(); ++i) {
        if ((text_[next_] & 0xC0) != 0x80) break;
        code = code << 6 | (text_[next_++] & 0x3F);
      }
    }
    kind_ = kinds_[std::min(code, kinds_.size() - 1)];
  }

  std::string_view text_;
  std::span<const uint8_t> kinds_;
  size_t position_ = 0, next_ = 0;
  uint8_t kind_ = kSeparator;
};

}  // namespace

Sequences split(Context& context, std::span<const std::string_view> texts,
                std::span<const uint8_t> kinds, StringTable& strings) {
  Sequences result;
  std::vector<size_t> cuts;
  for (const std::string_view text : texts) {
    uint64_t text_hash = 0;
    const auto emit = [&](size_t begin, size_t end) {
      const std::string_view piece = text.substr(begin, end - begin);
      const uint64_t hash = hash_bytes(piece);
      text_hash = mix(text_hash + hash);
      result.ids.push_back(strings.add(piece, hash));
      if (result.ids.size() % kStringsBetweenPolls == 0) context.poll();
    };

    for (Cursor cursor(text, kinds); !cursor.done();) {
      const uint8_t kind = cursor.kind();
      if (kind == kSeparator || kind == kMark) {
        cursor.advance();
      } else if (kind == kLetter || kind == kDigit) {
        const size_t begin = cursor.position();
        while (cursor.kind() == kind || cursor.kind() == kMark) cursor.advance();
        emit(begin, cursor.position());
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
