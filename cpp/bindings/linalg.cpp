#include <deque>

#include "bindings/common.hpp"
#include "linalg/svd.hpp"

namespace interlign::bindings {
namespace {

using namespace py::literals;

// Views of aligned arrays of T, in any memory order, and of CSR arrays.
template <class T>
class FactorArguments {
 public:
  explicit FactorArguments(const py::list& matrices) {
    for (const py::handle matrix : matrices) {
      if (py::isinstance<py::array_t<T>>(matrix)) {
        const auto array = py::reinterpret_borrow<py::array>(matrix);
        constexpr py::ssize_t kItem = sizeof(T);
        views.push_back(linalg::Strided<const T>{
            static_cast<const T*>(array.data()), array.shape(0), array.shape(1),
            array.strides(0) / kItem, array.strides(1) / kItem});
      } else {
        views.push_back(sparse_.emplace_back(matrix).view());
      }
    }
  }

  linalg::Factors<T> views;

 private:
  std::deque<CsrArgument<T>> sparse_;
};

template <class T>
using Output = py::array_t<T, py::array::c_style>;

template <class T>
MatrixView<T> writable(Output<T>& array) {
  return {array.mutable_data(), array.shape(0), array.shape(1)};
}

template <class T>
void multiply(const py::list& pair, Output<T> out, int threads) {
  const FactorArguments<T> factors(pair);
  const auto right = std::get<linalg::Strided<const T>>(factors.views.at(1));
  const MatrixView<T> product = writable(out);
  run(threads, [&](Context& context) {
    std::visit([&](auto left) { linalg::multiply<T>(left, right, product, context); },
               factors.views[0]);
  });
}

py::array_t<float> sampled_product(const py::list& pair, const Array<int32_t>& rows,
                                   const Array<int32_t>& cols, int threads) {
  const FactorArguments<float> factors(pair);
  return to_array(run(threads, [&](Context& context) {
    return linalg::sampled_product(factors.views.at(0), factors.views.at(1), span_of(rows),
                                   span_of(cols), context);
  }));
}

template <class T>
void svd(const py::list& matrix, const py::list& transpose, Output<T> left, Output<T> values,
         Output<T> right, int64_t oversampling, int64_t power_iterations, uint64_t seed,
         int threads) {
  const FactorArguments<T> forward(matrix), backward(transpose);
  const linalg::Svd<T> result{writable(left), values.mutable_data(), writable(right)};
  run(threads, [&](Context& context) {
    linalg::randomized_svd(forward.views, backward.views, {oversampling, power_iterations, seed},
                           result, context);
  });
}

template <class T>
void register_overloads(py::module_ module) {
  module.def("multiply", &multiply<T>, "pair"_a, "out"_a, "threads"_a);
  module.def("svd", &svd<T>, "matrix"_a, "transpose"_a, "left"_a, "values"_a, "right"_a,
             "oversampling"_a, "power_iterations"_a, "seed"_a, "threads"_a);
}

}  // namespace

// The type of the arrays to be filled picks the overload.
void register_linalg(py::module_ module) {
  register_overloads<float>(module);
  register_overloads<double>(module);
  module.def("sampled_product", &sampled_product, "pair"_a, "rows"_a, "cols"_a, "threads"_a);
}

}  // namespace interlign::bindings
