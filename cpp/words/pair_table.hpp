// Numbers for pairs of terms: counting them, regrouping them and looking them up.
#pragma once

#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/context.hpp"
#include "words/bitext.hpp"
#include "words/kernels.hpp"

namespace interlign::words {

inline uint32_t second_hash(int32_t column) {
  return static_cast<uint32_t>((static_cast<uint64_t>(column) + 1) * 0x9E3779B97F4A7C15u >> 37);
}

// A sparse matrix with a cuckoo hash table for each row, so that a look-up is two loads. The first
// hash is the column itself, which keeps the commonest terms on a few cache lines.
class PairTable {
 public:
  PairTable() = default;
  explicit PairTable(const CsrView<float>& matrix);

  SlotRow row(int32_t term) const {
    return {slots_.data() + offsets_[term],
            static_cast<uint32_t>(offsets_[term + 1] - offsets_[term] - 1)};
  }
  float operator()(int32_t term, int32_t column) const;

 private:
  std::vector<int64_t> offsets_;
  std::vector<Slot> slots_;
};

// Expected counts are summed as integers, which makes the sums independent of their order.
inline constexpr float kCountUnit = 1.0f / 65536;
inline int64_t to_units(float count) { return static_cast<int64_t>(count / kCountUnit + 0.5f); }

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
