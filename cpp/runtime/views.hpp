// Arrays that the core reads or writes but does not own, and the sparse result that it does.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace interlign {

// A dense row-major matrix.
template <class T>
struct MatrixView {
  T* data = nullptr;
  int64_t rows = 0;
  int64_t cols = 0;

  T* row(int64_t i) const { return data + i * cols; }
  T& operator()(int64_t i, int64_t j) const { return data[i * cols + j]; }
};

// Lists of ids: list i is ids[offsets[i]] to ids[offsets[i + 1]].
struct ListsView {
  std::span<const int32_t> ids;
  std::span<const int64_t> offsets;

  int64_t size() const { return static_cast<int64_t>(offsets.size()) - 1; }
  std::span<const int32_t> operator[](int64_t i) const {
    return ids.subspan(offsets[i], offsets[i + 1] - offsets[i]);
  }
};

// Compressed sparse rows: row i holds the entries offsets[i] to offsets[i + 1].
template <class T>
struct CsrView {
  std::span<const int64_t> offsets;
  std::span<const int32_t> indices;
  std::span<const T> values;
  int64_t cols = 0;

  int64_t rows() const { return static_cast<int64_t>(offsets.size()) - 1; }
};

template <class T>
struct Csr {
  std::vector<int64_t> offsets{0};
  std::vector<int32_t> indices;
  std::vector<T> values;
  int64_t cols = 0;

  int64_t rows() const { return static_cast<int64_t>(offsets.size()) - 1; }
  CsrView<T> view() const { return {offsets, indices, values, cols}; }
};

inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

// Asks for the first few cache lines of a list, after which the processor streams the rest.
template <class T>
void prefetch_list(const T* first, size_t count) {
  const size_t per_line = 64 / sizeof(T), wanted = count < 8 * per_line ? count : 8 * per_line;
  for (size_t k = 0; k < wanted; k += per_line) prefetch(first + k);
  if (wanted > 0) prefetch(first + wanted - 1);
}

}  // namespace interlign
