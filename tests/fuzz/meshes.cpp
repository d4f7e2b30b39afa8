// Each mesh format, from a file to its levels.
#include "lodchain/level_files.hpp"
#include "lodchain/loading.hpp"
#include "runner/os/os.hpp"
#include "tests/fuzz/cut.hpp"
#include "tests/fuzz/mesh_seeds.hpp"
#include "tests/support/scratch.hpp"

namespace fuzz {
namespace {

using namespace lodchain;

// Rendering takes as long as hundreds of other inputs.
constexpr size_t inputs_for_a_chain = 256, most_triangles = 2000;

const test::Scratch& folder() {
  static const test::Scratch scratch;
  return scratch;
}

void read_back(const std::string& level, const Format& format) {
  require(is_generated(level), "a level is known as ours");
  Reading reading{folder() / "level"};
  reading.may_open = [](const auto&) { return false; };
  const auto failure = failure_of([&] { format.load(level, reading); });
  if (failure) throw std::logic_error(std::string("a level cannot be read: ") + failure->what());
}

bool make_levels(const std::string& name, size_t choice) {
  const std::array formats{"", ".obj", ".glb", ".mesh"};
  Settings settings{.cap = 24, .floor = 4, .levels = 2, .format = formats.at(choice % formats.size())};
  Reading reading{folder() / name};
  reading.may_open = [](const std::filesystem::path& file) { return file.parent_path() == folder().path(); };
  return !failure_of([&] {
    const LoadedMesh mesh(reading, settings);
    const Model& model = mesh.model();
    read_back(mesh.writer().encode(model.shape), level_format(reading.file, settings));
    mesh.writer().companions();
    if (count_triangles(model.shape) > most_triangles) return;
    cut_down(model, mesh.writer(), false);
    if (choice / formats.size() % inputs_for_a_chain == 0) make_chain(model, mesh.writer(), settings);
  });
}

// The input replaces `file` in a folder of sound files, of which `mesh` is cut. Its hash chooses the levels' format.
Target target(const char* name, const char* file, const char* mesh, Inputs (*seeds)()) {
  const auto run = [=](std::string_view input) {
    static const auto sound = sound_files();
    for (const auto& [other, bytes] : sound) {
      if (other != file && !exists(folder() / other)) runner::os::write_file(folder() / other, bytes);
    }
    runner::os::write_file(folder() / file, input);
    const bool is_accepted = make_levels(mesh, std::hash<std::string_view>()(input));
    remove(folder() / file);
    return is_accepted;
  };
  return {name, run, seeds};
}

}  // namespace

std::vector<Target> mesh_targets() {
  return {target("obj", "a.obj", "a.obj", obj_seeds), target("mtl", "a.mtl", "a.obj", mtl_seeds),
          target("gltf", "a.gltf", "a.gltf", gltf_seeds), target("glb", "a.glb", "a.glb", glb_seeds),
          target("mesh", "a.mesh", "a.mesh", roblox_seeds)};
}

}  // namespace fuzz
