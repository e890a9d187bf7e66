// An inverted index: a posting list for each rare term, and a bitmap for each common one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/memory.hpp"
#include "runtime/views.hpp"
#include "search/kernels.hpp"

namespace interlign::search {

// Only documents of positive scale are members; a docno is the rank among those.
// The index borrows the documents and their scales.
class Index {
 public:
  Index(Context& context, ListsView documents, std::span<const float> scales, int64_t terms);

  int64_t terms() const { return std::ssize(entries_); }
  int32_t size() const { return static_cast<int32_t>(members_.size()); }
  int32_t document(int32_t docno) const { return members_[docno]; }
  // That of the first member from this document on.
  int32_t docno_of(int32_t document) const;

  std::span<const int32_t> terms_at(int32_t docno) const { return documents_[members_[docno]]; }
  float scale_at(int32_t docno) const { return scales_[members_[docno]]; }
  // By docno, up to the end of the last block, as fractions of the largest.
  const uint16_t* quantised_scales() const { return quantised_scales_.data(); }

  void prefetch_term(int32_t term) const { prefetch(&entries_[term]); }
  void prefetch_document(int32_t docno) const {
    prefetch(&documents_.offsets[members_[docno]]);
    prefetch(&scales_[members_[docno]]);
  }

  // Null for a term that has postings instead.
  const uint8_t* bitmap(int32_t term) const {
    return entries_[term].count < 0 ? bitmaps_.data() + entries_[term].start : nullptr;
  }
  std::span<const int32_t> postings(int32_t term) const {
    return {postings_.data() + entries_[term].start, static_cast<size_t>(entries_[term].count)};
  }

 private:
  struct Entry {
    int64_t start;
    int32_t count;  // Negative for a bitmap.
  };

  int64_t blocks() const { return (size() + kBlock - 1) / kBlock; }
  void choose_members();
  void fill(Context& context);

  ListsView documents_;
  std::span<const float> scales_;
  std::vector<int32_t> members_;
  WorkVector<uint16_t> quantised_scales_;
  WorkVector<Entry> entries_;
  WorkVector<int32_t> postings_;
  WorkVector<uint8_t> bitmaps_;
};

}  // namespace interlign::search
