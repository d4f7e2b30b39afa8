// Highway's kernels are all in its headers, and choosing between them needs only the functions below. Linking libhwy
// for them would add 4 ms to every start, as it calibrates a timer: half of a small mesh's whole chain.
#include <hwy/targets.h>

namespace hwy {

namespace {

std::atomic<int64_t> targets_for_test = 0;

}  // namespace

int64_t SupportedTargets() {
  if (targets_for_test != 0) return targets_for_test;
  int64_t targets = HWY_STATIC_TARGET;
#if HWY_ARCH_X86
  const auto all = [](auto... supported) { return (supported && ...); };
  if (!all(__builtin_cpu_supports("sse4.2"), __builtin_cpu_supports("pclmul"), __builtin_cpu_supports("aes"))) {
    return targets;
  }
  targets |= HWY_SSE4;
  // Every processor with these three has F16C and BMI too.
  if (!all(__builtin_cpu_supports("avx2"), __builtin_cpu_supports("bmi2"), __builtin_cpu_supports("fma"))) {
    return targets;
  }
  targets |= HWY_AVX2;
  if (all(__builtin_cpu_supports("avx512vl"), __builtin_cpu_supports("avx512dq"), __builtin_cpu_supports("avx512bw"))) {
    targets |= HWY_AVX3;
  }
#endif
  return targets;
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

void SetSupportedTargetsForTest(int64_t targets) {
  targets_for_test = targets;
  GetChosenTarget().DeInit();
}

}  // namespace hwy
