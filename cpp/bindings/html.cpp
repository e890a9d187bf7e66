#include "text/html/lines.hpp"
#include "text/html/shape.hpp"
#include "text/html/text.hpp"

#include <pybind11/pybind11.h>

#include <tuple>

namespace interlign::bindings {

namespace py = pybind11;

void register_html(py::module_ module) {
  using WithoutGil = py::call_guard<py::gil_scoped_release>;
  module.def("unwrapped", &html::unwrapped, py::arg("text"));
  module.def(
      "text_of",
      [](std::string_view tree) {
        html::Text text = html::text_of(tree);
        return std::tuple(std::move(text.all), std::move(text.prose), text.has_heading);
      },
      py::arg("tree"), WithoutGil());
  module.def(
      "shape_of",
      [](std::string_view page) {
        const html::Shape shape = html::shape_of(page);
        return std::tuple(shape.tags, shape.depth, shape.unclosed_formatting,
                          shape.attribute_pairs);
      },
      py::arg("page"), WithoutGil());
}

}  // namespace interlign::bindings
