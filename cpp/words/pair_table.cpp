#include "words/pair_table.hpp"

#include <bit>
#include <numeric>

namespace interlign::words {
namespace {

constexpr Slot kEmpty{-1, 0.0f};
constexpr int kMaxEvictions = 64;

bool insert(std::span<Slot> slots, Slot entry) {
  const auto mask = static_cast<uint32_t>(slots.size() - 1);
  uint32_t place = entry.column & mask;
  for (int evictions = 0; evictions < kMaxEvictions; ++evictions) {
    std::swap(entry, slots[place]);
    if (entry.column == kEmpty.column) return true;
    const uint32_t first = entry.column & mask;
    place = place == first ? second_hash(entry.column) & mask : first;
  }
  return false;
}

// For each key, the items that have it, in their order. `each` calls its argument with (key, item).
template <class Item, class Each>
std::pair<std::vector<int64_t>, std::vector<Item>> group_by_key(int64_t keys, const Each& each) {
  std::vector<int64_t> offsets(keys + 2, 0);
  each([&](int32_t key, const Item&) { ++offsets[key + 2]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Item> items(offsets.back());
  each([&](int32_t key, const Item& item) { items[offsets[key + 1]++] = item; });
  offsets.pop_back();
  return {std::move(offsets), std::move(items)};
}

// A dense row that remembers which of its columns are in use.
class RowSum {
 public:
  explicit RowSum(int64_t columns) : sums_(columns, 0.0f), used_(columns + 1) {}

  void add(int32_t column, float positive) {
    used_[size_] = column;
    size_ += sums_[column] == 0;
    sums_[column] += positive;
  }

  template <class Take>
  void drain(const Take& take) {
    for (size_t k = 0; k < size_; ++k) take(used_[k], std::exchange(sums_[used_[k]], 0.0f));
    size_ = 0;
  }

 private:
  std::vector<float> sums_;
  std::vector<int32_t> used_;
  size_t size_ = 0;
};

// The distinct terms of each sentence, and the number of sentences that have each term.
struct TermSets {
  std::vector<int64_t> offsets{0};
  std::vector<int32_t> terms;
  std::vector<float> sentences_with;

  TermSets(const Text& text, int view, int64_t term_count) : sentences_with(term_count, 0.0f) {
    std::vector<int64_t> last_seen(term_count, -1);
    terms.reserve(text.tokens.size());
    for (int64_t index = 0; index < text.size(); ++index) {
      for (const int32_t token : text[index].tokens) {
        const int32_t term = text.forms[token].terms[view];
        if (std::exchange(last_seen[term], index) == index) continue;
        terms.push_back(term);
        ++sentences_with[term];
      }
      offsets.push_back(std::ssize(terms));
    }
  }
};

}  // namespace

PairTable::PairTable(const CsrView<float>& matrix) : offsets_{0} {
  slots_.reserve(3 * matrix.indices.size() + matrix.rows());
  for (int64_t row = 0; row < matrix.rows(); ++row) {
    const int64_t begin = matrix.offsets[row], end = matrix.offsets[row + 1];
    // Ends at the latest when every column has a slot of its own.
    for (size_t size = std::bit_ceil(static_cast<size_t>(2 * (end - begin)));; size *= 2) {
      slots_.resize(offsets_.back());
      slots_.resize(offsets_.back() + size, kEmpty);
      const auto slots = std::span(slots_).last(size);
      int64_t k = begin;
      while (k < end && insert(slots, {matrix.indices[k], matrix.values[k]})) ++k;
      if (k == end) break;
    }
    offsets_.push_back(std::ssize(slots_));
  }
}

float PairTable::operator()(int32_t term, int32_t column) const {
  const uint32_t hash = second_hash(column);
  float value;
  look_up<Isa::baseline>(row(term), &column, &hash, 1, &value);
  return value;
}

void PairCounter::Shard::add(const Entry& entry) {
  if (4 * used >= 3 * entries.size()) {
    const auto old = std::exchange(entries, std::vector<Entry>(2 * entries.size()));
    used = 0;
    for (const Entry& kept : old) {
      if (kept.row >= 0) add(kept);
    }
  }
  const uint64_t key = static_cast<uint64_t>(entry.row) << 32 | static_cast<uint32_t>(entry.column);
  const uint64_t mixed = (key ^ key >> 29) * 0x9E3779B97F4A7C15u;
  for (size_t place = mixed >> 32;; ++place) {
    Entry& slot = entries[place & (entries.size() - 1)];
    if (slot.row < 0) {
      slot = entry;
      ++used;
      return;
    }
    if (slot.row == entry.row && slot.column == entry.column) {
      slot.units += entry.units;
      return;
    }
  }
}

void PairCounter::add(Batch& batch) {
  for (int index = 0; index < kShards; ++index) {
    const std::lock_guard lock(shards_[index].mutex);
    for (const Entry& entry : batch.shards_[index]) shards_[index].add(entry);
    batch.shards_[index].clear();
  }
}

Csr<float> PairCounter::matrix(int64_t rows, int64_t columns) const {
  // Grouping by column and then by row sorts the entries, whatever order the threads left them in.
  using Pointer = const Entry*;
  const auto by_column = group_by_key<Pointer>(columns, [&](const auto& take) {
                           for (const Shard& shard : shards_) {
                             for (const Entry& entry : shard.entries) {
                               if (entry.row >= 0) take(entry.column, &entry);
                             }
                           }
                         }).second;
  auto [offsets, slots] = group_by_key<Slot>(rows, [&](const auto& take) {
    for (const Pointer entry : by_column) {
      take(entry->row, Slot{entry->column, static_cast<float>(entry->units) * kCountUnit});
    }
  });
  Csr<float> result{std::move(offsets), {}, {}, columns};
  for (const Slot& slot : slots) {
    result.indices.push_back(slot.column);
    result.values.push_back(slot.value);
  }
  return result;
}

Csr<float> regroup(const CsrView<float>& matrix, const BothSides<std::span<const int32_t>>& groups,
                   const BothSides<int64_t>& group_counts) {
  const auto [offsets, rows] = group_by_key<int32_t>(group_counts[0], [&](const auto& take) {
    for (int32_t row = 0; row < matrix.rows(); ++row) take(groups[0][row], row);
  });
  Csr<float> result{{0}, {}, {}, group_counts[1]};
  RowSum sum(group_counts[1]);
  for (int64_t group = 0; group < group_counts[0]; ++group) {
    for (int64_t member = offsets[group]; member < offsets[group + 1]; ++member) {
      for (int64_t k = matrix.offsets[rows[member]]; k < matrix.offsets[rows[member] + 1]; ++k) {
        if (matrix.values[k] > 0) sum.add(groups[1][matrix.indices[k]], matrix.values[k]);
      }
    }
    sum.drain([&](int32_t column, float value) {
      result.indices.push_back(column);
      result.values.push_back(value);
    });
    result.offsets.push_back(std::ssize(result.indices));
  }
  return result;
}

Csr<float> dice_coefficients(const Bitext& bitext, int view, const BothSides<int64_t>& term_counts,
                             float least, Context& context) {
  const TermSets source(bitext.sides[0], view, term_counts[0]);
  const TermSets target(bitext.sides[1], view, term_counts[1]);
  const auto postings = group_by_key<int32_t>(term_counts[0], [&](const auto& take) {
    for (int32_t index = 0; index < bitext.size(); ++index) {
      for (int64_t k = source.offsets[index]; k < source.offsets[index + 1]; ++k) {
        take(source.terms[k], index);
      }
    }
  });

  std::vector<std::vector<Slot>> rows(term_counts[0]);
  std::vector<RowSum> sums(context.threads(), RowSum(term_counts[1]));
  context.parallel_tiles(term_counts[0], 16, [&](int64_t begin, int64_t end, int worker) {
    RowSum sum = std::move(sums[worker]);  // On this thread's stack, off the others' cache lines.
    for (int64_t term = begin; term < end; ++term) {
      for (int64_t p = postings.first[term]; p < postings.first[term + 1]; ++p) {
        const int32_t index = postings.second[p];
        for (int64_t k = target.offsets[index]; k < target.offsets[index + 1]; ++k) {
          sum.add(target.terms[k], 1);
        }
      }
      sum.drain([&](int32_t column, float together) {
        const float dice =
            2 * together / (source.sentences_with[term] + target.sentences_with[column]);
        if (dice >= least) rows[term].push_back({column, dice});
      });
    }
    sums[worker] = std::move(sum);
  });

  Csr<float> result{{0}, {}, {}, term_counts[1]};
  for (auto& row : rows) {
    for (const Slot& slot : std::exchange(row, {})) {
      result.indices.push_back(slot.column);
      result.values.push_back(slot.value);
    }
    result.offsets.push_back(std::ssize(result.indices));
  }
  return result;
}

}  // namespace interlign::words
