// Memory for large arrays that are read at random, or by vector loops.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace interlign {

// Starts an array on a cache line and, as NumPy does, asks for huge pages if it is large. That
// saves most of the page faults, and of the address translations in a random walk.
template <class T>
struct WorkAllocator {
  using value_type = T;

  WorkAllocator() = default;
  template <class U>
  WorkAllocator(const WorkAllocator<U>&) {}
  bool operator==(const WorkAllocator&) const = default;

  T* allocate(size_t count) {
    void* memory = ::operator new(count * sizeof(T), alignment(count));
#ifdef MADV_HUGEPAGE
    if (count * sizeof(T) >= kHugePage) madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t count) { ::operator delete(memory, alignment(count)); }

  // Resizing without a value leaves numbers uninitialised.
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

 private:
  static constexpr size_t kCacheLine = 64, kHugePage = 2 << 20;

  static std::align_val_t alignment(size_t count) {
    return std::align_val_t{count * sizeof(T) >= kHugePage ? kHugePage : kCacheLine};
  }
};

template <class T>
using WorkVector = std::vector<T, WorkAllocator<T>>;

}  // namespace interlign
