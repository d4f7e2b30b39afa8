#include "runner/os/installation.hpp"

namespace runner::os {
namespace {

std::filesystem::path prefix() {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return folder.filename() == "bin" ? folder.parent_path() : folder.parent_path().parent_path();
}

}  // namespace

std::filesystem::path runner_program() {
  return prefix() / "bin/runner";
}

std::filesystem::path private_folder() {
  return prefix() / "lib/runner";
}

}  // namespace runner::os
