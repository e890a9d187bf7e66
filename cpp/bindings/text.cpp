#include <pybind11/stl.h>

#include <algorithm>
#include <numeric>

#include "bindings/common.hpp"
#include "text/affixes.hpp"
#include "text/bags.hpp"
#include "text/relatives.hpp"
#include "text/split.hpp"

namespace interlign::bindings {
namespace {

template <class Map>
auto map_lines(const py::bytes& lines, Map&& map) {
  const std::string_view text = lines;
  std::vector<decltype(map(text))> results;
  {
    const py::gil_scoped_release released;
    for_each_line(text, [&](std::string_view line) { results.push_back(map(line)); });
  }
  return to_array(std::move(results));
}

py::bytes select_lines(const StringTable& table, const Array<int32_t>& ids) {
  std::string lines;
  for (const int32_t id : span_of(ids)) {
    if (id < 0 || id >= table.size()) throw py::index_error("no such string");
    lines.append(table[id]).push_back('\n');
  }
  return lines;
}

// The UTF-8 of bytes or a string. An ASCII string is its own; another is replaced by its bytes,
// because asking it for them would leave a copy in it for good.
std::string_view utf8_of(py::object& text) {
  if (PyUnicode_Check(text.ptr()) && !PyUnicode_IS_ASCII(text.ptr())) {
    text = py::reinterpret_steal<py::object>(PyUnicode_AsUTF8String(text.ptr()));
    if (!text) throw py::error_already_set();
  }
  if (!PyUnicode_Check(text.ptr())) return std::string_view(py::bytes(text));
  Py_ssize_t size = 0;
  const char* ascii = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  return {ascii, static_cast<size_t>(size)};
}

py::tuple split_texts(std::vector<py::object> texts, const Array<uint8_t>& kinds) {
  std::vector<std::string_view> views(texts.size());
  std::transform(texts.begin(), texts.end(), views.begin(), utf8_of);
  StringTable strings;
  auto sequences =
      run(1, [&](Context& context) { return split(context, views, span_of(kinds), strings); });
  return py::make_tuple(py::bytes(strings.lines()), to_array(std::move(sequences.ids)),
                        to_array(std::move(sequences.offsets)),
                        to_array(std::move(sequences.hashes)));
}

// A line for each list: its strings joined by spaces.
py::bytes join_lines(const StringTable& table, const Array<int32_t>& ids,
                     const Array<int64_t>& offsets) {
  const ListsView lists{span_of(ids), span_of(offsets)};
  std::string lines;
  for (int64_t i = 0; i < lists.size(); ++i) {
    for (const int32_t id : lists[i]) lines.append(table[id]).push_back(' ');
    if (!lists[i].empty()) lines.pop_back();
    lines.push_back('\n');
  }
  return lines;
}

// `texts` and `extras` have the arrays `ids` and `offsets`.
py::tuple bags_of(const py::object& texts, const Array<int32_t>& terms,
                  const Array<uint8_t>& widths, const py::object& extras, int extras_end,
                  const Phrases& phrases, int64_t term_count, int threads) {
  const Array<int32_t> ids(texts.attr("ids")), extra_ids(extras.attr("ids"));
  const Array<int64_t> offsets(texts.attr("offsets")), extra_offsets(extras.attr("offsets"));
  const ListsView lists{span_of(ids), span_of(offsets)};
  const WordTable words{
      span_of(terms), span_of(widths), {span_of(extra_ids), span_of(extra_offsets)}, extras_end};
  return to_arrays(run(threads, [&](Context& context) {
    return make_bags(context, lists, words, phrases, term_count);
  }));
}

py::tuple pruned(const py::object& bags, const Array<float>& weights, int64_t limited_terms,
                 int64_t limit, int threads) {
  const CsrArgument<Occurrence> rows(bags);
  return to_arrays(run(threads, [&](Context& context) {
    return prune_bags(context, rows.view(), span_of(weights), limited_terms, limit);
  }));
}

// The given runs of ids, end to end.
py::array_t<int32_t> gather(const Array<int32_t>& ids, const Array<int64_t>& starts,
                            const Array<int64_t>& lengths) {
  const auto sizes = span_of(lengths);
  py::array_t<int32_t> chosen(std::accumulate(sizes.begin(), sizes.end(), py::ssize_t{0}));
  int32_t* out = chosen.mutable_data();
  run(1, [&](Context&) {
    for (size_t i = 0; i < sizes.size(); ++i) {
      out = std::copy_n(ids.data() + starts.data()[i], sizes[i], out);
    }
  });
  return chosen;
}

py::array_t<double> sum_lists(const Array<int32_t>& ids, const Array<int64_t>& offsets,
                              const Array<float>& values) {
  const ListsView lists{span_of(ids), span_of(offsets)};
  const auto value_of = span_of(values);
  return to_array(run(1, [&](Context&) {
    std::vector<double> sums(lists.size());
    for (int64_t row = 0; row < lists.size(); ++row) {
      double sum = 0;
      for (const int32_t id : lists[row]) sum += value_of[id];
      sums[row] = sum;
    }
    return sums;
  }));
}

py::array_t<int64_t> count_ids(const Array<int32_t>& ids, int64_t size) {
  return to_array(run(1, [&](Context&) {
    std::vector<int64_t> counts(size);
    for (const int32_t id : span_of(ids)) ++counts[id];
    return counts;
  }));
}

py::array_t<int64_t> ends_in_common(const Array<int32_t>& ids, const Array<int64_t>& offsets,
                                    const Array<int64_t>& rows, bool from_end, int64_t company,
                                    int64_t shortest) {
  return to_array(run(1, [&](Context& context) {
    return shared_ends(context, {span_of(ids), span_of(offsets)}, span_of(rows), from_end, company,
                       shortest);
  }));
}

py::array_t<int64_t> common_ends(const py::object& texts, const Array<int64_t>& firsts,
                                 const Array<int64_t>& seconds, bool from_end) {
  const ListsArgument argument(texts);
  return to_array(run(1, [&](Context&) {
    const ListsView lists = argument.view();
    std::vector<int64_t> lengths(firsts.size());
    std::ranges::transform(
        span_of(firsts), span_of(seconds), lengths.begin(),
        [&](int64_t a, int64_t b) { return common_end(lists[a], lists[b], from_end); });
    return lengths;
  }));
}

py::tuple relatives_of(const StringTable& terms, const Array<int32_t>& wanted,
                       const Array<float>& counts) {
  return to_arrays(run(1, [&](Context& context) {
    return find_relatives(context, terms, span_of(wanted), span_of(counts));
  }));
}

}  // namespace

void register_text(py::module_ module) {
  py::class_<StringTable>(module, "StringTable")
      .def(py::init())
      .def(py::pickle(
          [](const StringTable& table) { return py::make_tuple(py::bytes(table.lines())); },
          [](const py::tuple& state) {
            StringTable table;
            for_each_line(py::bytes(state[0]), [&](std::string_view line) { table.add(line); });
            return table;
          }))
      .def("__len__", &StringTable::size)
      .def("add",
           [](StringTable& table, const py::bytes& lines) {
             return map_lines(lines, [&](std::string_view line) { return table.add(line); });
           })
      .def("find",
           [](const StringTable& table, const py::bytes& lines) {
             return map_lines(lines, [&](std::string_view line) { return table.find(line); });
           })
      .def("select", &select_lines)
      .def("join", &join_lines);
  py::class_<Phrases>(module, "Phrases")
      .def(py::init([](const StringTable& terms, const Array<int32_t>& word_terms) {
        return run(1, [&](Context&) { return Phrases(terms, span_of(word_terms)); });
      }));
  module.def("make_bags", &bags_of);
  module.def("prune_bags", &pruned);
  module.def("hash_lines", [](const py::bytes& lines) { return map_lines(lines, hash_bytes); });
  module.def("split", &split_texts);
  module.def("gather", &gather);
  module.def("sum_lists", &sum_lists);
  module.def("count_ids", &count_ids);
  module.def("shared_ends", &ends_in_common);
  module.def("common_ends", &common_ends);
  module.def("find_relatives", &relatives_of);
}

}  // namespace interlign::bindings
