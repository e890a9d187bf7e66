#include "words/pair_table.hpp"

#include "runtime/groups.hpp"
#include "runtime/rows.hpp"

namespace interlign::words {
namespace {

constexpr int64_t kTermsPerTile = 16;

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

  TermSets(const BlockSide& text, int view, int64_t term_count) : sentences_with(term_count, 0.0f) {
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

  std::span<const int32_t> operator[](int64_t index) const {
    return ListsView{terms, offsets}[index];
  }
};

}  // namespace

PairTable::PairTable(const CsrView<float>& matrix) {
  const BothSides<int64_t> terms{matrix.rows(), matrix.cols};
  for (int side = 0; side < 2; ++side) {
    const Groups<Slot> lists(terms[side], [&](const auto& take) {
      for (int32_t row = 0; row < matrix.rows(); ++row) {
        for (int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
          const int32_t column = matrix.indices[k];
          if (side == 0 && row >= column) take(row, Slot{column, matrix.values[k]});
          if (side == 1 && row < column) take(column, Slot{row, matrix.values[k]});
        }
      }
    });
    Run padding;
    padding.fill({static_cast<int32_t>(terms[1 - side]), 0.0f});
    offsets_[side].push_back(0);
    for (int64_t term = 0; term < terms[side]; ++term) {
      const auto list = lists[term];
      for (size_t k = 0; k < list.size(); k += kRun) {
        runs_[side].push_back(padding);
        std::copy_n(&list[k], std::min<size_t>(kRun, list.size() - k), runs_[side].back().begin());
      }
      offsets_[side].push_back(static_cast<uint32_t>(runs_[side].size()));
    }
  }
}

namespace {

// Scratch space that outlives a call, because it is as long as the vocabulary.
struct Reading {
  // For each term of the sentence, how far into the grid its last row or column starts. Absent
  // terms have 0, which sends their values to the start mark without a branch.
  std::vector<uint32_t> places;
  std::vector<int32_t> terms;
  std::vector<std::pair<uint32_t, uint32_t>> jobs;  // A run, and its term's place.
};

}  // namespace

void PairTable::read(const SentencePair& pair, int view, Grid& values) const {
  thread_local BothSides<Reading> scratch;
  Reading* const sides = scratch.data();
  values.reset(pair[0].size(), pair[1].size());
  const BothSides<uint32_t> steps{static_cast<uint32_t>(values.stride()), 1};

  // Lists differ in length, so they are first joined into one loop that the processor can predict.
  BothSides<size_t> job_counts{};
  for (int side = 0; side < 2; ++side) {
    auto& [places, terms, jobs] = sides[side];
    if (places.size() < offsets_[side].size()) places.resize(offsets_[side].size());
    terms.resize(pair[side].size());
    size_t count = 0;
    for (int k = 0; k < pair[side].size(); ++k) {
      const int32_t term = terms[k] = pair[side][k].terms[view];
      const uint32_t first = offsets_[side][term], runs = offsets_[side][term + 1] - first;
      const uint32_t place = (k + 1) * steps[side];
      if (jobs.size() < count + runs + 4) jobs.resize(2 * (count + runs + 4));
      prefetch(runs_[side].data() + first);
      for (uint32_t run = 0; run < 4; ++run) jobs[count + run] = {first + run, place};
      for (uint32_t run = 4; run < runs; ++run) jobs[count + run] = {first + run, place};
      count += runs;
    }
    job_counts[side] = count;
  }
  for (int side = 0; side < 2; ++side) {
    for (int k = 0; k < pair[side].size(); ++k)
      sides[side].places[sides[side].terms[k]] = (k + 1) * steps[side];
  }
  for (int side = 0; side < 2; ++side) {
    const uint32_t* others = sides[1 - side].places.data();
    for (const auto& [run, place] : std::span(sides[side].jobs).first(job_counts[side])) {
      float* line = values.data() + place;
      for (const Slot& slot : runs_[side][run]) line[others[slot.partner]] = slot.value;
    }
  }
  // Only the last position of a partner got its value; the others take it from there.
  for (int side = 0; side < 2; ++side) {
    auto& [places, terms, jobs] = sides[side];
    for (int k = 0; k < pair[side].size(); ++k) {
      const uint32_t place = (k + 1) * steps[side], last = places[terms[k]];
      if (place == last) {
        places[terms[k]] = 0;
        continue;
      }
      float* cells = values.data();
      for (int other = 0; other < pair[1 - side].size(); ++other) {
        cells += steps[1 - side];
        cells[place] = cells[last];
      }
    }
  }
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
  const Groups<const Entry*> by_column(columns, [&](const auto& take) {
    for (const Shard& shard : shards_) {
      for (const Entry& entry : shard.entries) {
        if (entry.row >= 0) take(entry.column, &entry);
      }
    }
  });
  Groups<Slot> by_row(rows, [&](const auto& take) {
    for (const Entry* entry : by_column.items) {
      take(entry->row, Slot{entry->column, static_cast<float>(entry->units) * kCountUnit});
    }
  });
  Csr<float> result{std::move(by_row.offsets), {}, {}, columns};
  for (const Slot& slot : by_row.items) {
    result.indices.push_back(slot.partner);
    result.values.push_back(slot.value);
  }
  return result;
}

Csr<float> regroup(const CsrView<float>& matrix, const BothSides<std::span<const int32_t>>& groups,
                   const BothSides<int64_t>& group_counts) {
  const Groups<int32_t> members(group_counts[0], [&](const auto& take) {
    for (int32_t row = 0; row < matrix.rows(); ++row) take(groups[0][row], row);
  });
  Csr<float> result{{0}, {}, {}, group_counts[1]};
  RowSum sum(group_counts[1]);
  for (int64_t group = 0; group < group_counts[0]; ++group) {
    for (const int32_t row : members[group]) {
      for (int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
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
  const Groups<int32_t> postings(term_counts[0], [&](const auto& take) {
    for (int32_t index = 0; index < bitext.size(); ++index) {
      for (const int32_t term : source[index]) take(term, index);
    }
  });

  PerWorker<RowSum> sums(context, [&] { return RowSum(term_counts[1]); });
  const auto fill = [&](int64_t term, Csr<float>& out, int worker) {
    RowSum& sum = sums[worker];
    for (const int32_t index : postings[term]) {
      for (const int32_t other : target[index]) sum.add(other, 1);
    }
    sum.drain([&](int32_t column, float together) {
      const float dice =
          2 * together / (source.sentences_with[term] + target.sentences_with[column]);
      if (dice < least) return;
      out.indices.push_back(column);
      out.values.push_back(dice);
    });
  };
  return build_rows<float>(context, term_counts[0], term_counts[1], kTermsPerTile, fill);
}

}  // namespace interlign::words
