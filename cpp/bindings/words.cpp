#include <pybind11/stl.h>

#include "bindings/nn.hpp"
#include "words/decoder.hpp"
#include "words/expectation.hpp"
#include "words/glossary.hpp"
#include "words/pharaoh.hpp"
#include "words/scorer.hpp"
#include "words/spelling.hpp"

namespace interlign::bindings {
namespace {

using namespace words;

// The arguments below are named tuples of arrays. Python gives them the right types, so the views
// point into its own arrays.
template <class T>
Array<T> field(const py::handle& object, const char* name) {
  const py::object value = object.attr(name);
  if (!Array<T>::check_(value)) throw py::type_error(std::string(name) + " has the wrong type");
  return py::reinterpret_borrow<Array<T>>(value);
}

template <class T>
std::vector<T> copy_of(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

Bitext bitext_of(const BothSides<py::object>& sides) {
  Bitext bitext;
  for (int side = 0; side < 2; ++side) {
    const auto forms = field<uint8_t>(sides[side], "forms");
    bitext.sides[side] = {
        span_of(field<int64_t>(sides[side], "offsets")),
        span_of(field<int32_t>(sides[side], "tokens")),
        {reinterpret_cast<const Form*>(forms.data()), forms.size() / sizeof(Form)}};
  }
  return bitext;
}

CsrView<float> table_of(const py::handle& table) {
  return {span_of(field<int64_t>(table, "offsets")), span_of(field<int32_t>(table, "columns")),
          span_of(field<float>(table, "values")), table.attr("width").cast<int64_t>()};
}

EdgeView edges_of(const py::handle& edges) {
  return {span_of(field<int64_t>(edges, "offsets")), span_of(field<int32_t>(edges, "sources")),
          span_of(field<int32_t>(edges, "targets"))};
}

std::vector<Stage> stages_of(const py::sequence& stages) {
  std::vector<Stage> result;
  for (const py::handle stage : stages) {
    const auto table = [&](const char* name) { return matrix_of(field<float>(stage, name)); };
    result.push_back({network_of(stage.attr("network")),
                      {table("source_words"), table("target_words")},
                      table("word_pairs")});
  }
  return result;
}

py::tuple table_arrays(Csr<float>&& table) {
  const int64_t width = table.cols;
  return to_arrays(std::move(table)) + py::make_tuple(width);
}

py::tuple edge_arrays(WordLinks&& edges) {
  return py::make_tuple(to_array(std::move(edges.offsets)), to_array(std::move(edges.sources)),
                        to_array(std::move(edges.targets)), to_array(std::move(edges.values)));
}

py::array_t<uint8_t> make_forms(const std::vector<std::string_view>& tokens,
                                const std::vector<std::string_view>& spellings,
                                const Array<int32_t>& terms, const Array<bool>& capitalised) {
  py::array_t<uint8_t> bytes({tokens.size(), sizeof(Form)});
  std::fill_n(bytes.mutable_data(), bytes.size(), uint8_t{0});
  auto* forms = reinterpret_cast<Form*>(bytes.mutable_data());
  for (py::ssize_t k = 0; k < std::ssize(tokens); ++k) {
    spell(forms[k], tokens[k], spellings.at(k));
    for (int view = 0; view < kViews; ++view) forms[k].terms[view] = terms.at(view, k);
    forms[k].is_capitalised = capitalised.at(k);
  }
  return bytes;
}

Parameters make_parameters(const std::array<py::object, kViews>& links,
                           const BothSides<py::object>& sides, const Array<float>& diagonals,
                           int threads) {
  Parameters parameters;
  for (int side = 0; side < 2; ++side) {
    const auto views = sides[side].attr("terms").cast<std::array<Array<float>, kViews>>();
    std::array<std::vector<Term>, kViews> terms;
    for (int view = 0; view < kViews; ++view) {
      const auto rows = matrix_of(views[view]);
      for (int64_t k = 0; k < rows.rows; ++k)
        terms[view].push_back({rows(k, 0), rows(k, 1), rows(k, 2)});
    }
    parameters.sides[side] = {std::move(terms), copy_of(field<float>(sides[side], "null")),
                              copy_of(field<float>(sides[side], "jumps_from")),
                              copy_of(field<float>(sides[side], "jumps_into"))};
  }
  parameters.diagonals = copy_of(diagonals);
  std::array<CsrView<float>, kViews> tables;
  std::ranges::transform(links, tables.begin(), table_of);
  run(threads, [&](Context& context) {
    context.parallel_for(
        kViews, [&](int64_t view, int) { parameters.links[view] = PairTable(tables[view]); });
  });
  return parameters;
}

py::array_t<float> counts_of(const std::vector<int64_t>& units) {
  std::vector<float> counts;
  for (const int64_t count : units) counts.push_back(static_cast<float>(count) * kCountUnit);
  return to_array(std::move(counts));
}

void register_training(py::module_& module) {
  py::enum_<AlignmentModel>(module, "AlignmentModel")
      .value("ibm1", AlignmentModel::ibm1)
      .value("ibm2", AlignmentModel::ibm2)
      .value("hmm", AlignmentModel::hmm);
  py::class_<Parameters>(module, "Parameters").def(py::init(&make_parameters));
  py::class_<Expectation>(module, "Expectation")
      .def(py::init<const Parameters&, AlignmentModel>(), py::keep_alive<1, 2>())
      .def("add",
           [](Expectation& sums, const BothSides<py::object>& sides, int threads) {
             const Bitext bitext = bitext_of(sides);
             run(threads, [&](Context& context) { sums.add(bitext, context); });
           })
      .def("links",
           [](const Expectation& sums) {
             return table_arrays(run(1, [&](Context&) { return sums.links(); }));
           })
      .def("diagonals", [](const Expectation& sums) { return counts_of(sums.diagonals); })
      .def("side", [](const Expectation& sums, int side) {
        const auto& counts = sums.sides.at(side);
        return py::make_tuple(counts_of(counts.statistics), counts_of(counts.jumps_from),
                              counts_of(counts.jumps_into));
      });
  py::class_<PairCounter>(module, "PairCounter")
      .def(py::init())
      .def("add",
           [](PairCounter& counter, const Array<int32_t>& rows, const Array<int32_t>& columns,
              const Array<float>& counts) {
             PairCounter::Batch batch;
             for (py::ssize_t k = 0; k < counts.size(); ++k)
               batch.add(rows.at(k), columns.at(k), counts.at(k));
             counter.add(batch);
           })
      .def("table", [](const PairCounter& counter, int64_t rows, int64_t columns) {
        return table_arrays(counter.matrix(rows, columns));
      });
  module.def("dice", [](const BothSides<py::object>& sides, int view,
                        BothSides<int64_t> term_counts, float least, int threads) {
    const Bitext bitext = bitext_of(sides);
    return table_arrays(run(threads, [&](Context& context) {
      return dice_coefficients(bitext, view, term_counts, least, context);
    }));
  });
  module.def("regroup", [](const py::object& table, const BothSides<Array<int32_t>>& groups,
                           BothSides<int64_t> group_counts) {
    const auto matrix = table_of(table);
    const BothSides<std::span<const int32_t>> spans{span_of(groups[0]), span_of(groups[1])};
    return table_arrays(run(1, [&](Context&) { return regroup(matrix, spans, group_counts); }));
  });
}

void register_scoring(py::module_& module) {
  py::class_<BitextStatistics>(module, "BitextStatistics")
      .def(py::init([](const Parameters& parameters, const py::object& dice,
                       const BothSides<Array<float>>& profiles) {
             return BitextStatistics{&parameters,
                                     PairTable(table_of(dice)),
                                     {copy_of(profiles[0]), copy_of(profiles[1])}};
           }),
           py::keep_alive<1, 2>())
      .def("score",
           [](const BitextStatistics& statistics, const BothSides<py::object>& sides,
              const py::sequence& stages, bool every_link, float floor, int threads) {
             const Bitext bitext = bitext_of(sides);
             const auto networks = stages_of(stages);
             return edge_arrays(run(threads, [&](Context& context) {
               return score_links(statistics, networks, every_link, floor, bitext, context);
             }));
           })
      .def("describe", [](const BitextStatistics& statistics, const BothSides<py::object>& sides,
                          const py::sequence& stages, bool every_link, int threads) {
        const Bitext bitext = bitext_of(sides);
        const auto networks = stages_of(stages);
        return edge_arrays(run(threads, [&](Context& context) {
          return describe_links(statistics, networks, every_link, bitext, context);
        }));
      });
}

void register_decoding(py::module_& module) {
  module.def("neighbouring_edges", [](const py::object& edges) {
    std::vector<int32_t> columns;
    for (const auto [first, second, pattern] : neighbouring_edges(edges_of(edges))) {
      columns.insert(columns.end(), {first, second, pattern});
    }
    return to_array(std::move(columns));
  });
  module.def("pharaoh_lines", [](const py::object& links, const Array<float>& probabilities) {
    return pharaoh_lines(edges_of(links), span_of(probabilities));
  });
  module.def("decode",
             [](const BothSides<py::object>& sides, const py::object& edges,
                const Array<float>& scores, const BothSides<py::object>& tables, int threads) {
               const Bitext bitext = bitext_of(sides);
               const EdgeView view = edges_of(edges);
               BothSides<WordPotentials> terms;
               for (int side = 0; side < 2; ++side) {
                 terms[side] = {matrix_of(field<float>(tables[side], "fertility_costs")),
                                matrix_of(field<float>(tables[side], "bonuses"))};
               }
               return to_array(run(threads, [&](Context& context) {
                 return decode(bitext, view, span_of(scores), terms, context);
               }));
             });
}

}  // namespace

void register_words(py::module_ module) {
  module.attr("JUMPS") = kJumps;
  module.attr("JUMP_CLASSES") = kJumpClasses;
  module.attr("DIAGONALS") = kDiagonals;
  module.attr("PAPER_FEATURES") = kPaperFeatures;
  module.attr("HMM_FEATURES") = kHmmFeatures;
  module.attr("FEATURES") = py::tuple(py::cast(feature_names()));
  module.def("forms", &make_forms);
  py::class_<Glossary>(module, "Glossary")
      .def(py::init([](std::string_view lines, const py::object& glosses, const Array<float>& ranks,
                       const Array<uint8_t>& classes) {
        return Glossary(lines, table_of(glosses), span_of(ranks), span_of(classes));
      }))
      .def("annotate", [](const Glossary& glossary, std::string_view lines, Array<uint8_t>& bytes) {
        const std::span forms(reinterpret_cast<Form*>(bytes.mutable_data()),
                              bytes.size() / sizeof(Form));
        run(1, [&](Context& context) {
          for (size_t k = 0; k < forms.size(); ++k) {
            if (k % 4096 == 0) context.poll();
            const std::string_view word = lines.substr(0, lines.find('\n'));
            glossary.annotate(word, forms[k]);
            lines = lines.substr(word.size() + 1);
          }
        });
      });
  register_training(module);
  register_scoring(module);
  register_decoding(module);
}

}  // namespace interlign::bindings
