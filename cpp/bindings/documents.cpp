#include <pybind11/stl.h>

#include "bindings/common.hpp"
#include "documents/features.hpp"
#include "documents/literals.hpp"
#include "documents/near_duplicates.hpp"
#include "documents/posterior.hpp"
#include "lexicon/em.hpp"

namespace interlign::bindings {
namespace {

// These read the Python classes of the same names, and keep their arrays alive.
class TermBagsArgument {
 public:
  explicit TermBagsArgument(const py::object& side)
      : bags_(side.attr("bags")),
        kinds_(side.attr("kinds")),
        rates_(side.attr("rates")),
        sizes_(side.attr("sizes")),
        idf_sums_(side.attr("idf_sums")) {}

  TermBags view() const {
    return {bags_.view(), span_of(kinds_), span_of(rates_), matrix_of(sizes_), span_of(idf_sums_)};
  }

 private:
  CsrArgument<Occurrence> bags_;
  Array<uint8_t> kinds_;
  Array<float> rates_, sizes_, idf_sums_;
};

class TableArgument {
 public:
  explicit TableArgument(const py::object& table)
      : from_(table.attr("source")),
        to_(table.attr("target")),
        probabilities_(table.attr("probabilities")),
        support_(table.attr("support")),
        partners_(table.attr("partners")),
        weights_(table.attr("weights")),
        view{from_.view(),      to_.view(),         probabilities_.view(),
             span_of(support_), span_of(partners_), span_of(weights_)} {}

 private:
  TermBagsArgument from_, to_;
  CsrArgument<float> probabilities_;
  Array<float> support_;
  Array<int32_t> partners_;
  Array<float> weights_;

 public:
  const TranslationTable view;
};

py::tuple queries(const py::object& table, const Array<int32_t>& documents) {
  const TableArgument argument(table);
  return to_arrays(run(1, [&](Context& context) {
    return make_queries(context, argument.view, span_of(documents));
  }));
}

py::array_t<int16_t> features(const py::object& table, const Array<int32_t>& documents,
                              const Array<int32_t>& candidates, const Array<int64_t>& offsets) {
  const TableArgument argument(table);
  py::array_t<int16_t> result({candidates.size(), py::ssize_t{kFeatures}});
  const MatrixView<int16_t> out{result.mutable_data(), candidates.size(), kFeatures};
  run(1, [&](Context& context) {
    compare(context, argument.view, span_of(documents), {span_of(candidates), span_of(offsets)},
            out);
  });
  return result;
}

py::tuple support(const py::object& table, int64_t document, int64_t candidate) {
  Support found = find_support(TableArgument(table).view, document, candidate);
  return py::make_tuple(to_array(std::move(found.causes)), to_array(std::move(found.terms)),
                        to_array(std::move(found.llrs)));
}

py::tuple proposals(const py::object& table, int threads) {
  const TableArgument argument(table);
  return to_arrays(
      run(threads, [&](Context& context) { return propose_translations(context, argument.view); }));
}

py::tuple counts(const py::object& table, int threads) {
  const TableArgument argument(table);
  ExpectedCounts found =
      run(threads, [&](Context& context) { return count_translations(context, argument.view); });
  return py::make_tuple(to_array(std::move(found.edges)), to_array(std::move(found.terms)));
}

py::array_t<double> posteriors(const Array<int32_t>& rows, const Array<int32_t>& cols,
                               const Array<float>& evidence, const Array<int32_t>& row_blocks,
                               const Array<int32_t>& col_blocks, int threads,
                               std::array<double, 3> shares) {
  return to_array(run(threads, [&](Context& context) {
    return pair_odds(context,
                     {span_of(rows), span_of(cols), span_of(row_blocks), span_of(col_blocks)},
                     span_of(evidence), {shares[0], shares[1], shares[2]});
  }));
}

py::tuple similar(const py::object& texts, int64_t word_count, const Array<int32_t>& rows,
                  const Array<int64_t>& blocks, double least_jaccard, int threads) {
  const ListsArgument lists(texts);
  IndexPairs found = run(threads, [&](Context& context) {
    return similar_pairs(context, lists.view(), word_count, span_of(rows), span_of(blocks),
                         least_jaccard);
  });
  return py::make_tuple(to_array(std::move(found.firsts)), to_array(std::move(found.seconds)));
}

py::array_t<int32_t> connected(int32_t count, const Array<int32_t>& firsts,
                               const Array<int32_t>& seconds) {
  return to_array(
      run(1, [&](Context&) { return components(count, span_of(firsts), span_of(seconds)); }));
}

py::tuple literals(const py::object& texts, const Array<int32_t>& rows, const Array<int32_t>& codes,
                   int threads) {
  const ListsArgument lists(texts);
  Csr<char> found = run(threads, [&](Context& context) {
    return find_literals(context, lists.view(), span_of(rows), span_of(codes));
  });
  return py::make_tuple(to_array(std::move(found.indices)), to_array(std::move(found.offsets)));
}

py::array_t<uint64_t> literal_hashes(const py::object& literals, const Array<int32_t>& rows) {
  const ListsArgument lists(literals);
  return to_array(run(1, [&](Context&) {
    std::vector<uint64_t> hashes;
    for (const int32_t row : span_of(rows)) hashes.push_back(hash_literals(lists.view()[row]));
    return hashes;
  }));
}

py::array_t<uint8_t> literal_counts(const py::object& source, const py::object& target,
                                    const Array<int32_t>& rows, const Array<int32_t>& cols,
                                    int threads) {
  const ListsArgument own(source), other(target);
  constexpr py::ssize_t kWidth = kLiteralKinds * kLiteralCounts;
  py::array_t<uint8_t> result({rows.size(), kWidth});
  const MatrixView<uint8_t> out{result.mutable_data(), rows.size(), kWidth};
  run(threads, [&](Context& context) {
    compare_literals(context, own.view(), other.view(), span_of(rows), span_of(cols), out);
  });
  return result;
}

py::array_t<float> leaders(const Array<int32_t>& nodes, const Array<float>& scores, float floor,
                           int64_t node_count, int64_t count) {
  py::array_t<float> result({node_count, count});
  const MatrixView<float> out{result.mutable_data(), node_count, count};
  run(1, [&](Context&) { leading_scores(span_of(nodes), span_of(scores), floor, out); });
  return result;
}

}  // namespace

void register_documents(py::module_ module) {
  module.attr("FEATURES") = py::tuple(py::cast(kFeatureNames));
  module.attr("FIRST_DIRECTED") = int{kLead};
  module.attr("FEATURE_UNIT") = kFeatureUnit;
  module.def("make_queries", &queries);
  module.def("compare", &features);
  module.def("find_support", &support);
  module.def("propose_translations", &proposals);
  module.def("count_translations", &counts);
  module.def("leading_scores", &leaders);
  module.def("pair_odds", &posteriors);
  module.def("find_literals", &literals);
  module.def("hash_literals", &literal_hashes);
  module.def("compare_literals", &literal_counts);
  module.def("similar_pairs", &similar);
  module.def("components", &connected);
}

}  // namespace interlign::bindings
