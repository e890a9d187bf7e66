#include "runtime/isa.hpp"

#include <algorithm>
#include <atomic>

namespace interlign {
namespace {
std::atomic<Isa> active = best_isa();
}

Isa best_isa() {
#ifdef INTERLIGN_X86_KERNELS
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2")) {
    return Isa::baseline;
  }
  const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return wide ? Isa::avx512 : Isa::avx2;
#else
  return Isa::baseline;
#endif
}

Isa active_isa() { return active.load(std::memory_order_relaxed); }

void limit_isa(Isa widest) { active = std::min(widest, best_isa()); }

}  // namespace interlign
