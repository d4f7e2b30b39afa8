// `runner` holds only what must start fast: `lod`, and the processes of a run. The commands that need Git's libraries
// are a second program, because loading those takes longer than a small mesh's whole chain.
#include "runner/cli/lod.hpp"
#include "runner/steps/lod_chain/step.hpp"
#include "runner/worker/worker.hpp"

namespace runner {
namespace {

int run(const std::vector<std::string>& words) try {
  const std::string command = words.size() > 1 ? words[1] : "";
  if (command == "lod") return cli::lod({words.begin() + 2, words.end()});
  if (command == "worker") {
    worker::serve_run({words.begin() + 2, words.end()});
  } else if (command == "step" && words.size() == 3) {
    worker::serve_step(words[2]);
  } else if (command == "fbx-to-glb") {
    steps::lod_chain::serve_fbx();
  } else {
    os::become(os::private_folder() / "runner-project", words);
  }
  return 0;
} catch (const std::exception& failure) {
  return os::report(failure);
}

}  // namespace
}  // namespace runner

int main(int argc, char** argv) {
  const int status = runner::run({argv, argv + argc});
  // Taking down the libraries and the thread pool would only cost time.
  std::fflush(nullptr);
  std::_Exit(status);
}
