#pragma once
#include <array>
#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "actions/built_in.hpp"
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
  ProjectPath path;
  Kind kind = Kind::added;
  bool operator==(const ChangedFile&) const = default;
};

using Variables = std::map<std::string, std::string>;

struct Step {
  std::string name;
  std::string run;  // A shell script; empty for a built-in step.
  const BuiltIn* uses = nullptr;
  With with;
  bool each_changed = false;
  Variables env;
  std::optional<std::chrono::milliseconds> timeout;
  bool operator==(const Step&) const = default;
  Values values_for(std::string_view path) const { return with.values_for(path, uses->settings()); }
};

struct Action {
  std::string file;  // Its name within the actions folder: "meshes.yml".
  std::string name;  // Defaults to the file's stem.
  GlobList paths;
  std::set<Kind> kinds{Kind::added, Kind::changed};
  std::vector<std::string> outputs_of;  // As written.
  std::optional<GlobList> branches;     // Absent: all.
  std::string runs_on = "maker";        // "maker", "team", "hosted" or a machine's name.
  int split = 1;                        // The most runs into which the files of one are divided.
  GlobList read;
  GlobList write;
  std::vector<std::string> tools;
  std::set<std::string> secrets;  // The names of variables that the machine's owner supplies.
  bool network = true;
  Variables env;
  std::chrono::milliseconds timeout = std::chrono::minutes(30);
  std::vector<Step> steps;
  std::string message;  // The save's template; never empty.
  // The stems of other actions' files, from `connect`. With a script, those whose outputs set it off. Without one,
  // those whose outputs do not, since they come of its own.
  std::set<std::string> connected;

  bool operator==(const Action&) const = default;
  bool runs_on_branch(std::string_view branch) const;
  // Whether `path` matches `paths`; `kinds` is the caller's to apply.
  bool watches(std::string_view path) const;
  bool may_read(std::string_view path) const;
  // Never true for a protected path, whatever `write` says.
  bool may_write(std::string_view path) const;

  bool has_script() const;
  // Whether what a run of the action in `writer_file` wrote can set this one off.
  bool heeds(std::string_view writer_file) const;
  std::vector<const Step*> built_in_steps() const;
  // Whether it watches the file, and a built-in step takes it.
  bool has_source(const ProjectPath& path) const;
  // Whether a run can be given the file: with a script any that it watches, and otherwise only a source.
  bool takes(const ProjectPath& path) const;
  // For `{count}`: not a deleted file, nor one that its built-in steps pass over.
  bool counts(const ChangedFile& changed) const;
  // Whether `path` is named like an output of such a file.
  bool may_make(const ProjectPath& source, const ProjectPath& path) const;
  // All the settings that its built-in steps have for that file, in one spelling.
  std::string settings_for(const ProjectPath& source) const;
};

// "meshes" for meshes.yml, and for meshes.yaml.
std::string stem_of(std::string_view file);

// `.interlinked`, `.git`, Git's own dot files and hosts' CI configuration, which no run writes.
bool is_protected(std::string_view path);

// Whether `path`, from the project's root, is an action file.
bool is_action_file(std::string_view path);

}  // namespace actions
