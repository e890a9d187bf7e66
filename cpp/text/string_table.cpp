#include "text/string_table.hpp"

#include <limits>
#include <stdexcept>
#include <utility>

namespace interlign {

int32_t StringTable::insert(size_t slot, std::string_view text, uint64_t hash) {
  const int32_t id = size();
  if (id == std::numeric_limits<int32_t>::max() - 1) {
    throw std::length_error("more than 2^31 distinct strings");
  }
  lines_.append(text).push_back('\n');
  starts_.push_back(lines_.size());
  slots_[slot] = {static_cast<uint32_t>(hash), id};

  if (2 * starts_.size() > slots_.size()) {
    const auto old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    const size_t mask = slots_.size() - 1;
    for (const Slot& entry : old) {
      if (entry.id == kAbsent) continue;
      size_t free = entry.hash & mask;
      while (slots_[free].id != kAbsent) free = (free + 1) & mask;
      slots_[free] = entry;
    }
  }
  return id;
}

}  // namespace interlign
