#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "runner/os/os.hpp"

namespace test {

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "runner-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = fs::canonical(name);
}

Scratch::~Scratch() {
  runner::os::remove_tree(path_);
}

std::optional<fs::path> reference_file(std::string_view name) {
  const fs::path path = fs::path(SOURCE_FOLDER).parent_path() / "shared" / name;
  return fs::exists(path) ? std::optional(path) : std::nullopt;
}

}  // namespace test
