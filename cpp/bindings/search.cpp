#include "search/search.hpp"
#include "bindings/common.hpp"

namespace interlign::bindings {
namespace {

using namespace py::literals;
using search::Index;

// An index with the arrays that it borrows.
class OwningIndex {
 public:
  OwningIndex(const py::object& documents, Array<float> scales, int threads)
      : terms_(documents.attr("indices")),
        offsets_(documents.attr("indptr")),
        scales_(std::move(scales)),
        index_(build(py::tuple(documents.attr("shape"))[1].cast<int64_t>(), threads)) {}

  py::tuple search(const py::object& queries, const Array<int32_t>& begins,
                   const Array<int32_t>& ends, int64_t results, int64_t shortlist, int64_t budget,
                   int threads) const {
    const CsrArgument<search::QueryTerm> rows(queries);
    return to_arrays(run(threads, [&](Context& context) {
      return search::top_k(context, index_, {rows.view(), span_of(begins), span_of(ends)},
                           {results, shortlist, budget});
    }));
  }

 private:
  Index build(int64_t terms, int threads) const {
    return run(threads, [&](Context& context) {
      return Index(context, {span_of(terms_), span_of(offsets_)}, span_of(scales_), terms);
    });
  }

  Array<int32_t> terms_;
  Array<int64_t> offsets_;
  Array<float> scales_;
  Index index_;
};

}  // namespace

void register_search(py::module_ module) {
  PYBIND11_NUMPY_DTYPE(search::QueryTerm, weight, probability);
  module.attr("QUERY_TERM") = py::dtype::of<search::QueryTerm>();
  py::class_<OwningIndex>(module, "Index")
      .def(py::init<const py::object&, Array<float>, int>(), "documents"_a, "scales"_a, "threads"_a)
      .def("search", &OwningIndex::search, "queries"_a, "begins"_a, "ends"_a, "results"_a,
           "shortlist"_a, "budget"_a, "threads"_a);
}

}  // namespace interlign::bindings
