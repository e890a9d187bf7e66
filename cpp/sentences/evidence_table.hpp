// One direction's lexical evidence (pair.hpp) for every bead in a band. A bead's is the sum over
// its sentences of the other side, so the table needs a size for only one side.
#pragma once

#include <vector>

#include "runtime/context.hpp"
#include "sentences/band.hpp"
#include "sentences/pair.hpp"

namespace interlign::sentences {

// Merges are tabulated in blocks of this many sizes, a vector each.
constexpr int kMergeBlock = 4, kLongestMerge = 128;

class EvidenceTable {
 public:
  // The band's rows are of `from`, and up to `width` of its sentences merge.
  void fill(Context& context, const Document& from, const Document& to, const SentenceModel& model,
            const Band& band, int width);

  int width() const { return width_; }

  // at(i, j)[a]: the evidence of sentence j's terms, given the a + 1 sentences before node row i.
  const float* at(int32_t i, int32_t j) const {
    return values_.data() + (origins_[i - first_] + j) * width_;
  }

  // Of the `size` sentences before node row i.
  const LogLength& length(int32_t i, int size) const {
    return lengths_[size_t{1} * (i - first_) * width_ + size - 1];
  }

 private:
  int32_t first_ = 0, width_ = 0;
  std::vector<int64_t> origins_;
  std::vector<float> values_, predicted_;
  std::vector<LogLength> lengths_;
  std::vector<int32_t> stamps_;
};

}  // namespace interlign::sentences
