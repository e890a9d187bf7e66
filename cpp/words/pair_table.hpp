// Numbers for pairs of terms: counting them, regrouping them and looking them up.
#pragma once

#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/context.hpp"
#include "words/bitext.hpp"
#include "words/grid.hpp"

namespace interlign::words {

struct Slot {
  int32_t partner;
  float value;
};

// A sparse matrix, made to be read a sentence pair at a time. A pair of terms is listed under the
// rarer one, which has the higher number. Every list is then short, so walking each token's list
// costs less than looking up each pair of tokens.
class PairTable {
 public:
  PairTable() = default;
  explicit PairTable(const CsrView<float>& matrix);

  // Writes the value of each pair of tokens. The start marks get meaningless ones.
  void read(const SentencePair& pair, int view, Grid& values) const;

  void prefetch_offset(int side, int32_t term) const { prefetch(&offsets_[side][term]); }

 private:
  // Lists are padded to whole runs, with a partner that no sentence has.
  static constexpr int kRun = 4;
  using Run = std::array<Slot, kRun>;

  BothSides<std::vector<uint32_t>> offsets_;
  BothSides<std::vector<Run>> runs_;
};

// Expected counts are summed as integers, which makes the sums independent of their order.
inline constexpr float kCountUnit = 1.0f / 65536;
inline int32_t to_units(float count) { return static_cast<int32_t>(count / kCountUnit + 0.5f); }

// Sums counts for pairs of terms, from any number of threads.
class PairCounter {
 public:
  static constexpr int kShards = 64;
  struct Entry {
    int32_t row = -1;
    int32_t column = -1;
    int64_t units = 0;
  };

  // What one thread has counted since it last called add().
  class Batch {
   public:
    void add(int32_t row, int32_t column, float count) {
      shards_[row % kShards].push_back({row, column, to_units(count)});
    }

   private:
    friend class PairCounter;
    std::array<std::vector<Entry>, kShards> shards_;
  };

  void add(Batch& batch);  // Empties the batch.
  Csr<float> matrix(int64_t rows, int64_t columns) const;

 private:
  struct Shard {
    std::mutex mutex;
    std::vector<Entry> entries = std::vector<Entry>(16);
    size_t used = 0;

    void add(const Entry& entry);
  };
  std::array<Shard, kShards> shards_;
};

// Sums the rows and the columns of `matrix` that belong to the same group.
Csr<float> regroup(const CsrView<float>& matrix, const BothSides<std::span<const int32_t>>& groups,
                   const BothSides<int64_t>& group_counts);

// The Dice coefficient of each pair of terms in `view`, over sentences, where it reaches `least`.
Csr<float> dice_coefficients(const Bitext& bitext, int view, const BothSides<int64_t>& term_counts,
                             float least, Context& context);

}  // namespace interlign::words
