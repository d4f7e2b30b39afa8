#pragma once

#include <array>
#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "actions/glob.hpp"

namespace actions {

inline constexpr std::string_view actions_folder = ".interlinked/actions";
// The values of `runs-on` that name no machine.
inline constexpr std::array<std::string_view, 3> places_to_run{"maker", "team", "hosted"};

enum class Kind { added, changed, deleted };
std::string_view name_of(Kind kind);
std::optional<Kind> kind_named(std::string_view name);

// A file that sets an action off.
struct ChangedFile {
  std::string path;
  Kind kind = Kind::added;
  bool operator==(const ChangedFile&) const = default;
};

using Variables = std::map<std::string, std::string>;

struct Step {
  std::string name;
  std::string run;   // A shell script; empty for a built-in step.
  std::string uses;  // The built-in step's name; empty for a script.
  // The checked `with:` block as options of `runner lod`, in a canonical order and spelling: {"--cap=4000"}.
  std::vector<std::string> with;
  bool each_changed = false;
  Variables env;
  std::optional<std::chrono::milliseconds> timeout;
  bool operator==(const Step&) const = default;
};

struct Action {
  std::string file;  // Its name within the actions folder: "meshes.yml".
  std::string name;  // Defaults to the file's stem.
  GlobList paths;
  std::set<Kind> kinds{Kind::added, Kind::changed};
  std::optional<GlobList> branches;  // Absent: all.
  std::string runs_on = "maker";     // "maker", "team", "hosted" or a machine's name.
  int split = 1;                     // The most runs into which the files of one are divided.
  GlobList read;
  GlobList write;
  std::vector<std::string> tools;
  std::set<std::string> secrets;  // The names of variables that the machine's owner supplies.
  bool network = true;
  Variables env;
  std::chrono::milliseconds timeout = std::chrono::minutes(30);
  std::vector<Step> steps;
  std::string message;  // The save's template; never empty.

  bool operator==(const Action&) const = default;
  bool runs_on_branch(std::string_view branch) const;
  // Whether `path` matches `paths`; `kinds` is the caller's to apply.
  bool watches(std::string_view path) const;
  bool may_read(std::string_view path) const;
  // Never true for a protected path, whatever `write` says.
  bool may_write(std::string_view path) const;
  // Null if it has none.
  const Step* first_built_in_step() const;
  bool has_only_built_in_steps() const;
  // Equal for two actions exactly when their built-in steps have the same settings.
  std::string built_in_settings() const;
};

// `.interlinked`, `.git`, Git's own dot files and hosts' CI configuration, which no run writes.
bool is_protected(std::string_view path);

// Whether `path`, from the project's root, is an action file.
bool is_action_file(std::string_view path);

}  // namespace actions
