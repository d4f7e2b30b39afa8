#include <array>
#include <cerrno>
#include <cstring>

#include <fmt/core.h>
#include <unistd.h>

#include "runner/cli/commands.hpp"
#include "runner/os/error.hpp"
#include "runner/os/installation.hpp"
#include "runner/project/project.hpp"

namespace runner::cli {

int ui(const UiOptions& options) {
  std::string program = os::private_folder() / "runner-ui";
  std::string root = project::Project::around(options.in).root();
  std::string port = std::to_string(options.port);
  const std::array<char*, 4> arguments{program.data(), root.data(), port.data(), nullptr};
  execv(program.c_str(), arguments.data());
  throw Error(fmt::format("cannot start {}: {}", program, std::strerror(errno)), "Install runner again.");
}

}  // namespace runner::cli
