#include "lodchain/simd/dispatch.hpp"

namespace lodchain {

namespace {

InstructionSet best_of_this_processor() {
#ifdef __x86_64__
  __builtin_cpu_init();
  const auto all = [](auto... supported) { return (supported && ...); };
  if (!all(__builtin_cpu_supports("sse4.2"), __builtin_cpu_supports("pclmul"), __builtin_cpu_supports("aes")))
    return baseline;
  // Every processor with these three has F16C and BMI too.
  if (!all(__builtin_cpu_supports("avx2"), __builtin_cpu_supports("bmi2"), __builtin_cpu_supports("fma"))) return sse4;
  return all(__builtin_cpu_supports("avx512vl"), __builtin_cpu_supports("avx512dq"), __builtin_cpu_supports("avx512bw"))
             ? avx512
             : avx2;
#else
  return baseline;
#endif
}

}  // namespace

std::atomic<InstructionSet> instruction_set = best_of_this_processor();

}  // namespace lodchain
