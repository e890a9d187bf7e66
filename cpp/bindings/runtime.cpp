#include "bindings/common.hpp"
#include "runtime/isa.hpp"

namespace interlign::bindings {

void register_runtime(py::module_ module) {
  module.def("best_isa", [] { return static_cast<int>(best_isa()); });
  module.def("limit_isa", [](int widest) { limit_isa(static_cast<Isa>(widest)); });
}

}  // namespace interlign::bindings
