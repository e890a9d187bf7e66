#include <pybind11/stl.h>

#include "bindings/common.hpp"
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

py::tuple split_texts(const std::vector<py::bytes>& texts, const Array<uint8_t>& kinds) {
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  StringTable strings;
  auto sequences =
      run(1, [&](Context& context) { return split(context, views, span_of(kinds), strings); });
  return py::make_tuple(py::bytes(strings.lines()), to_array(std::move(sequences.ids)),
                        to_array(std::move(sequences.offsets)),
                        to_array(std::move(sequences.hashes)));
}

}  // namespace

void register_text(py::module_ module) {
  py::class_<StringTable>(module, "StringTable")
      .def(py::init())
      .def("__len__", &StringTable::size)
      .def("add",
           [](StringTable& table, const py::bytes& lines) {
             return map_lines(lines, [&](std::string_view line) { return table.add(line); });
           })
      .def("find",
           [](const StringTable& table, const py::bytes& lines) {
             return map_lines(lines, [&](std::string_view line) { return table.find(line); });
           })
      .def("select", &select_lines);
  module.def("hash_lines", [](const py::bytes& lines) { return map_lines(lines, hash_bytes); });
  module.def("split", &split_texts);
}

}  // namespace interlign::bindings
