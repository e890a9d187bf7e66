// Numbers distinct strings in order of first appearance.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace interlign {

inline uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 32)) * 0x9E3779B97F4A7C15ull;
  x = (x ^ (x >> 29)) * 0xBF58476D1CE4E5B9ull;
  return x ^ (x >> 32);
}

template <int kBytes>
uint64_t big_endian(const char* bytes) {
  uint64_t number = 0;
  for (int k = 0; k < kBytes; ++k) number = number << 8 | static_cast<unsigned char>(bytes[k]);
  return number;
}

// Fewer than 8 bytes as a big-endian number, by overlapping reads instead of a loop.
inline uint64_t short_number(std::string_view text) {
  const char* const bytes = text.data();
  const size_t size = text.size();
  if (size >= 4) return big_endian<4>(bytes) << 8 * (size - 4) | big_endian<4>(bytes + size - 4);
  if (size == 0) return 0;
  return big_endian<1>(bytes) << 8 * (size - 1) |
         big_endian<1>(bytes + size / 2) << 8 * (size - 1 - size / 2) |
         big_endian<1>(bytes + size - 1);
}

// The same on every platform, because saved models and tie-breaking depend on it.
inline uint64_t hash_bytes(std::string_view text) {
  uint64_t hash = text.size();
  for (; text.size() >= 8; text.remove_prefix(8)) hash = mix(hash ^ big_endian<8>(text.data()));
  return mix(hash * 0x100000001B3ull ^ short_number(text));
}

// Calls visit(line) for each line of a text in which every line ends in '\n'.
template <class Visit>
void for_each_line(std::string_view lines, Visit&& visit) {
  for (size_t begin = 0, end; (end = lines.find('\n', begin)) != lines.npos; begin = end + 1) {
    visit(lines.substr(begin, end - begin));
  }
}

// The strings hold no '\n': they cross to Python in bulk, as lines.
class StringTable {
 public:
  static constexpr int32_t kAbsent = -1;

  int32_t size() const { return static_cast<int32_t>(starts_.size()) - 1; }

  std::string_view operator[](int32_t id) const {
    return {lines_.data() + starts_[id], starts_[id + 1] - starts_[id] - 1};
  }

  // The strings, a line each.
  std::string_view lines() const { return lines_; }

  int32_t find(std::string_view text) const { return slots_[locate(text, hash_bytes(text))].id; }

  int32_t add(std::string_view text) { return add(text, hash_bytes(text)); }

  int32_t add(std::string_view text, uint64_t hash) {
    const size_t slot = locate(text, hash);
    return slots_[slot].id != kAbsent ? slots_[slot].id : insert(slot, text, hash);
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    int32_t id = kAbsent;
  };

  static bool same(std::string_view a, std::string_view b) {
    return a.size() == b.size() && (a.size() < 8 ? short_number(a) == short_number(b) : a == b);
  }

  size_t locate(std::string_view text, uint64_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = static_cast<uint32_t>(hash) & mask;
    while (slots_[slot].id != kAbsent && (slots_[slot].hash != static_cast<uint32_t>(hash) ||
                                          !same((*this)[slots_[slot].id], text))) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  int32_t insert(size_t slot, std::string_view text, uint64_t hash);

  std::string lines_;
  std::vector<size_t> starts_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

}  // namespace interlign
