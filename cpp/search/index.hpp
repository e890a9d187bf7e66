// Approximate top-k search by sparse dot product.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign {

struct SearchOptions {
  int64_t results = 16;
  int64_t shortlist = 64;    // How many documents are scored exactly.
  int64_t postings = 20000;  // How many index entries a query may read.
};

// Query i may only find the documents from begins[i] up to ends[i].
struct Ranges {
  std::span<const int32_t> begins, ends;
};

// A document scores its scale times the sum of the query's weights over its terms. A query walks
// the postings of its most telling terms until its budget is spent, then scores the leaders in
// full. The index borrows the documents and their scales; one of scale 0 is never found.
class Index {
 public:
  Index(Context& context, ListsView documents, std::span<const float> scales, int64_t terms);

  // A row for each query, best first; ties go to the earlier document.
  Csr<float> search(Context& context, CsrView<float> queries, Ranges ranges,
                    const SearchOptions& options) const;

 private:
  class Searcher;

  ListsView documents_;
  std::span<const float> scales_;
  std::vector<int64_t> starts_;
  std::vector<int32_t> postings_;
};

}  // namespace interlign
