// Turns one FBX file into a GLB file. lodchain/formats/fbx/channel.hpp describes how to talk to it.
#include <csignal>
#include <cstdlib>

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "fbx_to_glb/caller.hpp"
#include "fbx_to_glb/import.hpp"
#include "fbx_to_glb/scene.hpp"

namespace fbx_to_glb {

namespace {

// Several times what a sound file of this size needs. The time is processor time, so a busy machine changes nothing.
void limit_self(size_t file_size) {
  const rlim_t seconds = 10 + 2 * (file_size >> 20), memory = (rlim_t{2} << 30) + 200 * file_size;
  const rlimit no_core{0, 0}, time{seconds, seconds + 1}, space{memory, memory};
  setrlimit(RLIMIT_CORE, &no_core);
  setrlimit(RLIMIT_CPU, &time);
  // A sanitizer has already reserved terabytes.
  if (!RUNNER_SANITIZED) setrlimit(RLIMIT_AS, &space);
}

void convert() {
  // A caller that dies before this line has sent little, as nothing has been read yet.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::string bytes = receive_file();
  limit_self(bytes.size());
  const ShapeWeights weights(bytes);
  const aiScene& scene = import_scene(std::move(bytes));
  Tree tree(scene);
  tell(Kind::units_per_metre, fmt::format("{}", tree.units_per_metre));
  tell(Kind::glb, write_scene(scene, std::move(tree), weights));
}

}  // namespace

}  // namespace fbx_to_glb

int main() {
  using namespace fbx_to_glb;
  try {
    convert();
  } catch (const MeshError& error) {
    tell(Kind::refusal, error.what());
  } catch (const std::bad_alloc&) {
    tell(Kind::refusal, corrupt("it asks for far more memory than its size explains").what());
  } catch (const std::exception& error) {
    tell(Kind::refusal, corrupt(error.what()).what());
  }
  // Freeing Assimp's scene piece by piece would only keep the caller waiting.
  std::_Exit(0);
}
