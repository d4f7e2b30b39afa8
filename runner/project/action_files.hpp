// The action files of a working folder, and those that `runner init` writes.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "actions/parse.hpp"
#include "runner/project/project.hpp"

// The files that `runner init` writes.

namespace runner::project {

// The action files of the working folder, broken ones too, in order of file name. `with_overlaps` adds the
// warnings that compare each action with every other.
std::vector<actions::ParsedAction> load_actions(const Project& project, bool with_overlaps = false);

// By name, file name or stem. Throws Error with the choices, or with the mistakes of a broken file.
const actions::Action& find_action(std::span<const actions::ParsedAction> parsed, std::string_view name);

inline constexpr std::string_view roblox_action =
    R"(# yaml-language-server: $schema=../action.schema.json
# Each mesh pushed into Characters/ gets its levels beside it: hero.lod0.obj, hero.lod1.obj and on.
# For another folder, change paths, read and write together. `runner check` finds mistakes.
name: Roblox-ready meshes
on:
  push:
    paths:
      - Characters/**/*.{obj,fbx,glb,gltf,mesh}
    kinds: [added, changed, deleted]
runs-on: team # any machine that is on; or maker, the one that pushed, or a machine's name
needs:
  read: [Characters/**]
  write: [Characters/**/*.lod*.*]
steps:
  - uses: lod-chain
    each: changed
    with: # `runner help lod` explains the settings
      preset: mesh # or accessory, body, head, torso, arm, leg
      looks: 0.80
      strict: false # true fails a mesh whose lod0 needs attention
save:
  message: "{verdict}\n\n{advice}"
)";

inline constexpr std::string_view mesh_attributes =
    "# Two edits of a mesh, merged by line, corrupt it.\n"
    "*.obj -merge\n"
    "*.[oO][bB][jJ] -merge\n"
    "*.[gG][lL][tT][fF] -merge\n"
    "*.[fF][bB][xX] binary\n"
    "*.[gG][lL][bB] binary\n"
    "*.[mM][eE][sS][hH] binary\n";

inline constexpr const char* schema_file = ".interlinked/action.schema.json";
// schemas/action.schema.json, with the settings as their table has them now.
std::string schema_text();

// Such a file holds nobody's work, so a new project that joins a hub takes the hub's.
bool is_as_init_wrote(const ProjectPath& path, const std::function<std::string()>& read);

}  // namespace runner::project
