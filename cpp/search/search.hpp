// Top-k search by sparse dot product, within a budget for each query.
#pragma once

#include "search/index.hpp"

namespace interlign::search {

struct SearchOptions {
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

// score(q, d) = scale[d] * sum of q's weights over d's terms. Term-at-a-time accumulation of the
// pruned query gives a shortlist, which is rescored with the whole query.
// Gives a row for each query, best first; ties go to the earlier document.
Csr<float> top_k(Context& context, const Index& index, const Queries& queries,
                 const SearchOptions& options);

}  // namespace interlign::search
