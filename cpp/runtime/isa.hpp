// Vector code chosen at run time.
//
// A header declares `template <Isa> void kernel(...)`. A *.simd.cpp file, which the build compiles
// once for each instruction set, defines `kernel<Isa::INTERLIGN_ISA>`. Callers go through
// dispatch(). The linker merges inline functions and templates of one name whatever flags built
// them, so a *.simd.cpp file keeps its helpers in an unnamed namespace and uses no standard
// containers or algorithms. The build renames Eigen's namespace there for the same reason.
#pragma once

#include <type_traits>

namespace interlign {

enum class Isa { baseline, avx2, avx512 };

// The widest instruction set that both this build and this processor have.
Isa best_isa();

// best_isa(), unless a test has narrowed it with limit_isa().
Isa active_isa();
void limit_isa(Isa widest);

// Use as dispatch([&](auto isa) { return kernel<isa()>(...); }).
template <class Call>
decltype(auto) dispatch(Call&& call) {
#ifdef INTERLIGN_X86_KERNELS
  const Isa isa = active_isa();
  if (isa == Isa::avx512) return call(std::integral_constant<Isa, Isa::avx512>());
  if (isa == Isa::avx2) return call(std::integral_constant<Isa, Isa::avx2>());
#endif
  return call(std::integral_constant<Isa, Isa::baseline>());
}

}  // namespace interlign
