// Top-k search by sparse dot product, within a budget for each query.
#pragma once

#include "search/index.hpp"

namespace interlign::search {

struct Options {
  int64_t results = 16;
  int64_t shortlist = 32;  // How many documents are scored exactly.
  int64_t budget = 20000;  // What a query may read, counted in postings.
};

struct QueryTerm {
  float weight;
  float probability;  // That the relevant document has the term. Only used to prune the query.
};

struct Queries {
  CsrView<QueryTerm> terms;
  // Query i may only find the documents from begins[i] up to ends[i].
  std::span<const int32_t> begins, ends;
};

// A document scores its scale times the sum of the query's weights over its terms. A query adds up
// rounded weights for the terms that tell most for their cost, then scores the leaders in full.
// Gives a row for each query, best first; ties go to the earlier document.
Csr<float> find_best(Context& context, const Index& index, const Queries& queries,
                     const Options& options);

}  // namespace interlign::search
