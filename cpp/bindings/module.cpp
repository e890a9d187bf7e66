#include <pybind11/pybind11.h>

namespace interlign::bindings {
void register_html(pybind11::module_ module);
void register_linalg(pybind11::module_ module);
void register_matching(pybind11::module_ module);
void register_nn(pybind11::module_ module);
void register_runtime(pybind11::module_ module);
void register_text(pybind11::module_ module);
void register_documents(pybind11::module_ module);
void register_search(pybind11::module_ module);
void register_words(pybind11::module_ module);
void register_sentences(pybind11::module_ module);
}  // namespace interlign::bindings

PYBIND11_MODULE(_core, module) {
  using namespace interlign::bindings;
  register_html(module.def_submodule("html"));
  register_linalg(module.def_submodule("linalg"));
  register_matching(module.def_submodule("matching"));
  register_nn(module.def_submodule("nn"));
  register_runtime(module.def_submodule("runtime"));
  register_text(module.def_submodule("text"));
  register_documents(module.def_submodule("documents"));
  register_search(module.def_submodule("search"));
  register_words(module.def_submodule("words"));
  register_sentences(module.def_submodule("sentences"));
}
