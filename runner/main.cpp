// `runner` holds only what must start fast: `lod` and the worker. The commands that need Git's libraries are a second
// program, because loading those takes longer than a small mesh's whole chain.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include <unistd.h>

#include "runner/cli/lod/command.hpp"
#include "runner/os/installation.hpp"
#include "runner/worker/worker.hpp"

namespace {

// Taking down the libraries and the thread pool would only cost time.
[[noreturn]] void exit_now(int status) {
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view command = argc > 1 ? argv[1] : "";
  if (command == "lod") exit_now(runner::cli::lod_main(argc - 1, argv + 1));
  if (command == "worker") return runner::worker::worker_main(argc - 1, argv + 1);

  const auto program = runner::os::private_folder() / "runner-project";
  execv(program.c_str(), argv);
  std::fprintf(stderr, "error: cannot start %s: %s\nInstall runner again.\n", program.c_str(), std::strerror(errno));
  return 1;
}
