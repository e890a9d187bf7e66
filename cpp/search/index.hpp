// The documents that hold each term: as a list if they are few, else as a bitmap.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/memory.hpp"
#include "runtime/views.hpp"
#include "search/kernels.hpp"

namespace interlign::search {

// Only documents of positive scale are members, and they are known by their place among those.
// The index borrows the documents and their scales.
class Index {
 public:
  Index(Context& context, ListsView documents, std::span<const float> scales, int64_t terms);

  int64_t terms() const { return std::ssize(entries_); }
  int32_t size() const { return static_cast<int32_t>(members_.size()); }
  int32_t document(int32_t place) const { return members_[place]; }
  // That of the first member from this document on.
  int32_t place_of(int32_t document) const;

  std::span<const int32_t> terms_at(int32_t place) const { return documents_[members_[place]]; }
  float scale_at(int32_t place) const { return scales_[members_[place]]; }
  // By place, up to the end of the last block, as fractions of the largest.
  const uint16_t* coarse_scales() const { return coarse_scales_.data(); }

  // Hints that a term, or the terms at a place, will soon be asked for.
  void expect_term(int32_t term) const { prefetch(&entries_[term]); }
  void expect_place(int32_t place) const {
    prefetch(&documents_.offsets[members_[place]]);
    prefetch(&scales_[members_[place]]);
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
  WorkVector<uint16_t> coarse_scales_;
  WorkVector<Entry> entries_;
  WorkVector<int32_t> postings_;
  WorkVector<uint8_t> bitmaps_;
};

}  // namespace interlign::search
