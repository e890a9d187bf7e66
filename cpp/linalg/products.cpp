#include "linalg/products.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace interlign::linalg {
namespace {

constexpr int64_t kBlockHeight = 384;

// A product with a small result is cut along the sum as well, to give every thread work.
constexpr int64_t kEnoughTasks = 16, kMinSliceDepth = 2 * kBlockDepth;

// A sparse product goes through `b` in bands of columns, narrow ones if those fit in the cache.
constexpr int64_t kNarrowBandBytes = 256, kCacheBytes = 1 << 20;
constexpr int64_t kSparseTaskEntries = 1 << 15;

int64_t ceil_div(int64_t size, int64_t piece) { return (size + piece - 1) / piece; }

template <class T>
Strided<T> part(Strided<T> whole, int64_t row, int64_t rows, int64_t col, int64_t cols) {
  return {whole.data + row * whole.row_step + col * whole.col_step,
          std::min(rows, whole.rows - row), std::min(cols, whole.cols - col), whole.row_step,
          whole.col_step};
}

// Spreads a row over a dense vector, or with a scale of 0 clears it again.
void scatter(Strided<const float> matrix, int32_t row, float scale, float* to) {
  if (scale != 0) std::copy_n(matrix.data + row * matrix.row_step, matrix.cols, to);
}

void scatter(CsrView<float> matrix, int32_t row, float scale, float* to) {
  for (int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
    to[matrix.indices[k]] = scale * matrix.values[k];
  }
}

// Separate partial sums let the compiler use vectors.
template <class Term>
float sum_of(int64_t begin, int64_t end, Term term) {
  float sums[8] = {};
  for (; begin + 8 <= end; begin += 8) {
    for (int lane = 0; lane < 8; ++lane) sums[lane] += term(begin + lane);
  }
  for (; begin < end; ++begin) sums[0] += term(begin);
  return std::accumulate(sums, sums + 8, 0.0f);
}

float dot(Strided<const float> matrix, int32_t row, int32_t next, const float* vector) {
  prefetch_list(matrix.data + next * matrix.row_step, matrix.cols);
  const float* values = matrix.data + row * matrix.row_step;
  return sum_of(0, matrix.cols, [&](int64_t k) { return values[k] * vector[k]; });
}

float dot(CsrView<float> matrix, int32_t row, int32_t next, const float* vector) {
  prefetch(matrix.indices.data() + matrix.offsets[next]);
  prefetch(matrix.values.data() + matrix.offsets[next]);
  return sum_of(matrix.offsets[row], matrix.offsets[row + 1],
                [&](int64_t k) { return matrix.values[k] * vector[matrix.indices[k]]; });
}

}  // namespace

std::vector<float> sampled_product(const Factor<float>& a, const Factor<float>& b,
                                   std::span<const int32_t> rows, std::span<const int32_t> cols,
                                   Context& context) {
  std::vector<float> out(rows.size());
  const auto fill = [&](auto left, auto right) {
    context.parallel_tiles(std::ssize(out), 1 << 15, [&](int64_t k, int64_t end, int) {
      std::vector<float> vector(left.cols);
      while (k < end) {
        const int32_t row = rows[k];
        scatter(left, row, 1, vector.data());
        for (; k < end && rows[k] == row; ++k) {
          out[k] = dot(right, cols[k], cols[std::min(k + 2, end - 1)], vector.data());
        }
        scatter(left, row, 0, vector.data());
      }
    });
  };
  std::visit(fill, a, b);
  return out;
}

template <class T>
void multiply(Strided<const T> a, Strided<const T> b, MatrixView<T> out, Context& context) {
  const int64_t size = out.rows * out.cols;
  if (size == 0 || a.cols == 0) {
    std::fill_n(out.data, size, T{0});
    return;
  }
  const int64_t across = ceil_div(out.cols, kBlockWidth);
  const int64_t blocks = across * ceil_div(out.rows, kBlockHeight);
  const int64_t depth = std::max(kMinSliceDepth, ceil_div(a.cols, ceil_div(kEnoughTasks, blocks)));
  const int64_t slices = ceil_div(a.cols, depth);

  const auto kernel = dispatch([](auto isa) { return &ProductKernels<isa(), T>::dense; });
  Matrix<T> partial(slices - 1, size);
  std::vector<Matrix<T>> scratch(context.threads());
  context.parallel_for(blocks * slices, [&](int64_t task, int worker) {
    const int64_t slice = task / blocks, block = task % blocks;
    const int64_t row = block / across * kBlockHeight, col = block % across * kBlockWidth;
    const Strided<T> sums{slice ? partial.view().row(slice - 1) : out.data, out.rows, out.cols,
                          out.cols, 1};
    scratch[worker].resize(kBlockDepth, kBlockWidth);
    const int64_t begin = slice * depth, end = std::min(a.cols, begin + depth);
    for (int64_t k = begin; k < end; k += kBlockDepth) {
      context.poll();
      const int64_t step = std::min(kBlockDepth, end - k);
      kernel(part(a, row, kBlockHeight, k, step), part(b, k, step, col, kBlockWidth),
             part(sums, row, kBlockHeight, col, kBlockWidth), k > begin,
             scratch[worker].view().data);
    }
  });
  for (int64_t slice = 1; slice < slices; ++slice) {
    const T* sums = partial.view().row(slice - 1);
    for (int64_t k = 0; k < size; ++k) out.data[k] += sums[k];
  }
}

template <class T>
void multiply(CsrView<T> a, Strided<const T> b, MatrixView<T> out, Context& context) {
  if (b.rows == 0) {
    std::fill_n(out.data, out.rows * out.cols, T{0});
    return;
  }
  std::vector<int64_t> starts{0};
  for (int64_t row = 1; row <= out.rows; ++row) {
    const int64_t work = a.offsets[row] - a.offsets[starts.back()] + 8 * (row - starts.back());
    if (work >= kSparseTaskEntries || row == out.rows) starts.push_back(row);
  }
  const auto strips = static_cast<int64_t>(starts.size()) - 1;
  const bool is_narrow = b.rows * kNarrowBandBytes <= kCacheBytes &&
                         !is_nearly_dense(a.offsets[out.rows], out.rows, b.rows);
  const int64_t band = (is_narrow ? 1 : 2) * kNarrowBandBytes / int64_t{sizeof(T)};
  const Strided<T> whole{out.data, out.rows, out.cols, out.cols, 1};
  context.parallel_for(strips * ceil_div(out.cols, band), [&](int64_t task, int) {
    const int64_t strip = task % strips, row = starts[strip], col = task / strips * band;
    dispatch([&](auto isa) {
      ProductKernels<isa(), T>::sparse({a.offsets.data() + row, a.indices.data(), a.values.data()},
                                       part(b, 0, b.rows, col, band),
                                       part(whole, row, starts[strip + 1] - row, col, band));
    });
  });
}

template void multiply(Strided<const float>, Strided<const float>, MatrixView<float>, Context&);
template void multiply(Strided<const double>, Strided<const double>, MatrixView<double>, Context&);
template void multiply(CsrView<float>, Strided<const float>, MatrixView<float>, Context&);
template void multiply(CsrView<double>, Strided<const double>, MatrixView<double>, Context&);

}  // namespace interlign::linalg
