#include "search/index.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace interlign::search {
namespace {

// A term in one of so many documents gets a bitmap: quicker to read, and at most 3 times the size.
constexpr int64_t kBitmapDensity = 100;
constexpr int kMaxParts = 8;

}  // namespace

Index::Index(Context& context, ListsView documents, std::span<const float> scales, int64_t terms)
    : documents_(documents), scales_(scales), entries_(terms) {
  choose_members();
  fill(context);
}

int32_t Index::docno_of(int32_t document) const {
  const auto member = std::lower_bound(members_.begin(), members_.end(), document);
  return static_cast<int32_t>(member - members_.begin());
}

void Index::choose_members() {
  float largest = 0;
  for (int32_t document = 0; document < documents_.size(); ++document) {
    if (scales_[document] > 0) members_.push_back(document);
    largest = std::max(largest, scales_[document]);
  }
  quantised_scales_.assign(blocks() * kBlock, 0);
  for (int32_t docno = 0; docno < size(); ++docno) {
    quantised_scales_[docno] = static_cast<uint16_t>(std::ceil(scale_at(docno) / largest * 0xFFFF));
  }
}

// A counting sort. Each part of the collection fills its own stretch of every list and bitmap.
void Index::fill(Context& context) {
  const int64_t parts = std::min(context.threads(), kMaxParts);
  const auto each_entry = [&](int64_t part, auto&& visit) {
    const int64_t end = std::min<int64_t>(blocks() * (part + 1) / parts * kBlock, size());
    for (auto docno = static_cast<int32_t>(blocks() * part / parts * kBlock); docno < end;
         ++docno) {
      if (docno % 4096 == 0) context.poll();
      for (const int32_t term : terms_at(docno)) visit(term, docno);
    }
  };

  std::vector<std::vector<int32_t>> cursors(parts);
  context.parallel_for(parts, [&](int64_t part, int) {
    cursors[part].resize(terms());
    each_entry(part, [&](int32_t term, int32_t) { ++cursors[part][term]; });
  });

  int64_t postings = 0, bytes = 0;
  for (int64_t term = 0; term < terms(); ++term) {
    int32_t count = 0;
    for (auto& cursor : cursors) count += std::exchange(cursor[term], count);
    if (count * kBitmapDensity > blocks() * kBlock) {
      entries_[term] = {std::exchange(bytes, bytes + blocks() * kBlockBytes), -1};
    } else {
      entries_[term] = {std::exchange(postings, postings + count), count};
    }
  }
  postings_.resize(postings);
  bitmaps_.assign(bytes, 0);

  context.parallel_for(parts, [&](int64_t part, int) {
    each_entry(part, [&](int32_t term, int32_t docno) {
      const Entry& entry = entries_[term];
      if (entry.count >= 0) {
        postings_[entry.start + cursors[part][term]++] = docno;
      } else {
        const int64_t byte = docno / kBlock * kBlockBytes + docno % kBlockBytes;
        bitmaps_[entry.start + byte] |= static_cast<uint8_t>(1 << docno % kBlock / kBlockBytes);
      }
    });
  });
}

}  // namespace interlign::search
