#include "linalg/product_kernels.hpp"

#include "runtime/pack.hpp"

namespace interlign::linalg {
namespace {

// Blocking and packing follow Goto and van de Geijn (2008). This tile stays in registers.
constexpr int kTileRows = 6;
constexpr int kTilePacks = kLanes<float> == 16 ? 4 : 2;
template <class T>
constexpr int kTileCols = kTilePacks * kLanes<T>;

constexpr int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

// Copies `count` lines of `depth` elements so that the lines' k-th elements are adjacent, and pads
// them with zeros to Width lines.
template <int Width, class T>
void pack_panel(const T* from, int64_t count, int64_t line_step, int64_t depth, int64_t depth_step,
                T* to) {
  for (int64_t k = 0; k < depth; ++k, from += depth_step, to += Width) {
    if (count == Width && line_step == 1) {
      std::memcpy(to, from, Width * sizeof(T));
    } else {
      for (int64_t line = 0; line < count; ++line) to[line] = from[line * line_step];
      for (int64_t line = count; line < Width; ++line) to[line] = 0;
    }
  }
}

template <class T>
void micro_kernel(Strided<const T> a, const T* b, Strided<T> out, bool accumulate) {
  Pack<T> sums[kTileRows][kTilePacks] = {};
  for (int64_t k = 0; k < a.cols; ++k, b += kTileCols<T>) {
    INTERLIGN_UNROLL
    for (int i = 0; i < kTileRows; ++i) {
      const T factor = a.data[i * a.row_step + k * a.col_step];
      INTERLIGN_UNROLL
      for (int p = 0; p < kTilePacks; ++p) sums[i][p] += factor * load(b + p * kLanes<T>);
    }
  }
  T tile[kTileRows][kTileCols<T>];
  INTERLIGN_UNROLL
  for (int i = 0; i < kTileRows; ++i) {
    INTERLIGN_UNROLL
    for (int p = 0; p < kTilePacks; ++p) store(tile[i] + p * kLanes<T>, sums[i][p]);
  }
  for (int64_t i = 0; i < out.rows; ++i) {
    T* to = out.data + i * out.row_step;
    int64_t j = 0;
    for (; j + kLanes<T> <= out.cols; j += kLanes<T>) {
      store(to + j, accumulate ? load(to + j) + load(tile[i] + j) : load(tile[i] + j));
    }
    for (; j < out.cols; ++j) to[j] = accumulate ? to[j] + tile[i][j] : tile[i][j];
  }
}

// Fills `Count` units of each row of `out`, from column `first`. A unit is a pack or a number.
template <class Unit, int Count, class T>
void combine_rows(SparseRows<T> a, Strided<const T> b, Strided<T> out, int64_t first) {
  constexpr int kStep = sizeof(Unit) / sizeof(T);
  for (int64_t i = 0; i < out.rows; ++i) {
    Unit sums[Count] = {};
    for (int64_t k = a.offsets[i], end = a.offsets[i + 1]; k < end; ++k) {
      const T* line = b.data + a.indices[k] * b.row_step + first;
      INTERLIGN_UNROLL
      for (int p = 0; p < Count; ++p) {
        Unit unit;
        std::memcpy(&unit, line + p * kStep, sizeof unit);
        sums[p] += a.values[k] * unit;
      }
    }
    INTERLIGN_UNROLL
    for (int p = 0; p < Count; ++p) {
      const Unit sum = sums[p];
      std::memcpy(out.data + i * out.row_step + first + p * kStep, &sum, sizeof sum);
    }
  }
}

// The same for nearly dense rows, which take turns at a few lines of `b` while those are in the
// nearest cache. Each sum keeps its order, so unsorted indices only lose the gain.
template <int Count, class T>
void combine_rows_blocked(SparseRows<T> a, Strided<const T> b, Strided<T> out, int64_t first) {
  constexpr int64_t kRows = 128, kLines = 32768 / (Count * sizeof(Pack<T>));
  for (int64_t top = 0; top < out.rows; top += kRows) {
    const int64_t rows = smaller(kRows, out.rows - top);
    int64_t next[kRows];
    for (int64_t i = 0; i < rows; ++i) next[i] = a.offsets[top + i];
    for (int64_t limit = kLines; limit < b.rows + kLines; limit += kLines) {
      for (int64_t i = 0; i < rows; ++i) {
        T* to = out.data + (top + i) * out.row_step + first;
        Pack<T> sums[Count];
        INTERLIGN_UNROLL
        for (int p = 0; p < Count; ++p) {
          sums[p] = limit == kLines ? Pack<T>{} : load(to + p * kLanes<T>);
        }
        int64_t k = next[i];
        for (const int64_t end = a.offsets[top + i + 1]; k < end && a.indices[k] < limit; ++k) {
          const T* line = b.data + a.indices[k] * b.row_step + first;
          INTERLIGN_UNROLL
          for (int p = 0; p < Count; ++p) sums[p] += a.values[k] * load(line + p * kLanes<T>);
        }
        next[i] = k;
        INTERLIGN_UNROLL
        for (int p = 0; p < Count; ++p) store(to + p * kLanes<T>, sums[p]);
      }
    }
  }
}

}  // namespace

template <Isa isa, class T>
void ProductKernels<isa, T>::dense(Strided<const T> a, Strided<const T> b, Strided<T> out,
                                   bool accumulate, T* scratch) {
  constexpr int kCols = kTileCols<T>;
  static_assert(kBlockWidth % kCols == 0);
  const int64_t depth = a.cols;
  for (int64_t j = 0; j < out.cols; j += kCols) {
    pack_panel<kCols>(b.data + j * b.col_step, smaller(kCols, out.cols - j), b.col_step, depth,
                      b.row_step, scratch + j * depth);
  }
  T copied[kBlockDepth * kTileRows];
  for (int64_t i = 0; i < out.rows; i += kTileRows) {
    const int64_t rows = smaller(kTileRows, out.rows - i);
    Strided<const T> left{a.data + i * a.row_step, rows, depth, a.row_step, 1};
    if (rows < kTileRows || a.col_step != 1) {
      pack_panel<kTileRows>(left.data, rows, a.row_step, depth, a.col_step, copied);
      left = {copied, rows, depth, 1, kTileRows};
    }
    for (int64_t j = 0; j < out.cols; j += kCols) {
      T* corner = out.data + i * out.row_step + j;
      micro_kernel<T>(left, scratch + j * depth,
                      {corner, rows, smaller(kCols, out.cols - j), out.row_step, 1}, accumulate);
    }
  }
}

template <Isa isa, class T>
void ProductKernels<isa, T>::sparse(SparseRows<T> a, Strided<const T> b, Strided<T> out) {
  constexpr int kWidth = kLanes<T>;
  int64_t j = 0;
  if (out.cols < kWidth) {
    for (; j < out.cols; ++j) combine_rows<T, 1>(a, b, out, j);
    return;
  }
  if (is_nearly_dense(a.offsets[out.rows] - a.offsets[0], out.rows, b.rows)) {
    for (; j + 8 * kWidth <= out.cols; j += 8 * kWidth) combine_rows_blocked<8>(a, b, out, j);
    for (; j + 4 * kWidth <= out.cols; j += 4 * kWidth) combine_rows_blocked<4>(a, b, out, j);
  }
  for (; j + 8 * kWidth <= out.cols; j += 8 * kWidth) combine_rows<Pack<T>, 8>(a, b, out, j);
  for (; j + 4 * kWidth <= out.cols; j += 4 * kWidth) combine_rows<Pack<T>, 4>(a, b, out, j);
  // The last pack overlaps the one before it.
  for (; j < out.cols; j += kWidth) {
    combine_rows<Pack<T>, 1>(a, b, out, smaller(j, out.cols - kWidth));
  }
}

template struct ProductKernels<Isa::INTERLIGN_ISA, float>;
template struct ProductKernels<Isa::INTERLIGN_ISA, double>;

}  // namespace interlign::linalg
