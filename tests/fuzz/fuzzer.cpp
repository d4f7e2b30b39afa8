// libFuzzer's entry points. `fuzzer --seed=FOLDER` writes each target's seeds to FOLDER/TARGET, and
// `fuzzer --target=TARGET ...` fuzzes. libFuzzer leaves options with two dashes to us.
#include <cstdint>
#include <cstdlib>

#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "tests/fuzz/targets.hpp"

namespace {

fuzz::Target chosen;

void write_seeds(const std::filesystem::path& folder) {
  for (const fuzz::Target& target : fuzz::all_targets()) {
    int number = 0;
    for (const std::string& seed : target.seeds()) {
      runner::os::write_file(folder / target.name / fmt::format("seed-{}", ++number), seed);
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::string_view option = *count > 1 ? (*arguments)[1] : "";
  if (option.starts_with("--seed=")) {
    write_seeds(option.substr(option.find('=') + 1));
    std::exit(0);
  }
  for (const fuzz::Target& target : fuzz::all_targets()) {
    if (option == "--target=" + target.name) chosen = target;
  }
  if (chosen.run) return 0;
  fmt::print(stderr, "usage: fuzzer --seed=FOLDER | --target=TARGET [libFuzzer's options]\n");
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
