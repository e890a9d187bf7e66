// Conversions between NumPy or SciPy objects and the core's views, and the way into the core.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign::bindings {

namespace py = pybind11;

// An argument that is copied only if its type or layout differs.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> span_of(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

template <class T>
MatrixView<const T> matrix_of(const Array<T>& array) {
  if (array.ndim() != 2) throw py::value_error("expected a matrix");
  return {array.data(), array.shape(0), array.shape(1)};
}

// Keeps the arrays of a SciPy CSR array alive while the core reads them.
template <class T>
class CsrArgument {
 public:
  explicit CsrArgument(const py::handle& csr)
      : offsets_(csr.attr("indptr")),
        indices_(csr.attr("indices")),
        values_(csr.attr("data")),
        cols_(py::tuple(csr.attr("shape"))[1].cast<int64_t>()) {}

  CsrView<T> view() const {
    return {span_of(offsets_), span_of(indices_), span_of(values_), cols_};
  }

 private:
  Array<int64_t> offsets_;
  Array<int32_t> indices_;
  Array<T> values_;
  int64_t cols_;
};

// The same for a Ragged.
class ListsArgument {
 public:
  explicit ListsArgument(const py::handle& lists)
      : ids_(lists.attr("ids")), offsets_(lists.attr("offsets")) {}

  ListsView view() const { return {span_of(ids_), span_of(offsets_)}; }

 private:
  Array<int32_t> ids_;
  Array<int64_t> offsets_;
};

// Whether a NumPy or SciPy array is of float32.
inline bool holds_floats(const py::handle& matrix) {
  if (py::isinstance<py::array>(matrix)) return py::isinstance<py::array_t<float>>(matrix);
  return py::isinstance<py::array_t<float>>(matrix.attr("data"));
}

// Hands a vector to NumPy without a copy.
template <class T>
py::array_t<T> to_array(std::vector<T>&& values) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(owned.get(), [](void* p) { delete static_cast<std::vector<T>*>(p); });
  const auto* vector = owned.release();
  return py::array_t<T>(static_cast<py::ssize_t>(vector->size()), vector->data(), owner);
}

// Gives (values, indices, offsets), the order that scipy.sparse.csr_array takes.
template <class T>
py::tuple to_arrays(Csr<T>&& csr) {
  return py::make_tuple(to_array(std::move(csr.values)), to_array(std::move(csr.indices)),
                        to_array(std::move(csr.offsets)));
}

// Runs work(context) without the GIL, and raises KeyboardInterrupt from it on Ctrl-C.
template <class Work>
auto run(int threads, Work&& work) {
  Context context(threads, [] {
    const py::gil_scoped_acquire gil;
    return PyErr_CheckSignals() != 0;
  });
  try {
    const py::gil_scoped_release released;
    return work(context);
  } catch (...) {
    if (PyErr_Occurred()) throw py::error_already_set();
    throw;
  }
}

}  // namespace interlign::bindings
