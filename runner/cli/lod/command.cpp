#include "runner/cli/lod/command.hpp"

#include <fstream>
#include <iostream>
#include <map>
#include <set>

#include <fmt/core.h>

#include "lodchain/batch.hpp"
#include "lodchain/interruption.hpp"
#include "lodchain/level_files.hpp"
#include "runner/cli/lod/options.hpp"
#include "runner/cli/lod/progress.hpp"
#include "runner/cli/lod/report.hpp"
#include "runner/cli/lod/warm_up.hpp"
#include "runner/os/error.hpp"
#include "runner/os/terminal.hpp"
#include "runner/os/variable.hpp"

namespace runner::cli {

namespace {

namespace fs = std::filesystem;
using lodchain::Job;

using os::variable;

// The built-in step gets NUL-terminated pairs of kind and path. The kind `output` vouches for a file as a run's, and
// `write` gives a pattern of `needs.write`.
std::vector<Job> jobs_from_input(const lodchain::SettingsFor& settings_for) {
  std::map<std::string, bool> deleted;
  std::set<std::string> outputs;
  std::vector<std::string> patterns;
  for (std::string kind, path; std::getline(std::cin, kind, '\0') && std::getline(std::cin, path, '\0');) {
    if (kind == "output") {
      outputs.insert(path);
    } else if (kind == "write") {
      patterns.push_back(path);
    } else {
      deleted[path] = kind == "deleted";
    }
  }
  std::vector<Job> jobs;
  const actions::GlobList write(std::move(patterns));
  jobs.reserve(deleted.size());
  for (const auto& [path, is_deleted] : deleted) {
    const std::string prefix = fs::path(path).replace_extension(".lod");
    jobs.push_back({path, is_deleted, {outputs.lower_bound(prefix), outputs.lower_bound(prefix + '\xff')}});
    jobs.back().may_save = [write, mesh = jobs.back().mesh, &settings_for](const fs::path& file) {
      return is_saved_with_chain(write, mesh, settings_for(mesh), file);
    };
  }
  return jobs;
}

// Hidden names are passed over: .git, and the ._hero.obj that macOS leaves on shared disks.
std::set<std::string> sources_under(const fs::path& folder) {
  std::set<std::string> found;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (lodchain::is_source(entry->path()) && !entry->is_directory()) {
      found.insert(entry->path().lexically_normal());
    }
  }
  return found;
}

std::vector<Job> jobs_from_paths(const std::vector<std::string>& paths) {
  std::vector<Job> jobs;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& mesh) {
    std::error_code unreadable;
    const fs::path folder = fs::weakly_canonical(fs::absolute(mesh).parent_path(), unreadable);
    if (seen.insert(unreadable ? mesh : folder / mesh.filename()).second) jobs.push_back({mesh});
  };
  for (const std::string& path : paths) {
    if (std::error_code unreadable; fs::is_directory(path, unreadable)) {
      const auto found = sources_under(path);
      if (found.empty()) fmt::print(stderr, "note: no meshes in {}\n", path);
      std::ranges::for_each(found, add);
    } else if (lodchain::format_of(path) != nullptr) {
      add(path);
    } else {
      throw UsageError(fmt::format("{} is neither a folder nor a mesh", path),
                       "Name a folder, or an .obj, .glb, .gltf, .fbx or .mesh file.");
    }
  }
  return jobs;
}

std::vector<Job> jobs_for(const LodOptions& options) {
  if (options.step) return jobs_from_input(options.settings_for);
  if (!options.paths.empty()) return jobs_from_paths(options.paths);
  const std::string file = variable("FILE");
  if (file.empty()) {
    throw UsageError("no mesh is named, and FILE is not set",
                     "Try `runner lod hero.obj`, or give the step `each: changed`.");
  }
  return {{file, variable("FILE_KIND") == "deleted"}};
}

std::vector<lodchain::Outcome> run_and_print(std::span<const Job> jobs, const LodOptions& options) {
  std::vector<lodchain::Outcome> outcomes;
  Progress progress(jobs.size());
  const auto print = [&](const lodchain::Outcome& outcome) {
    const auto hidden = progress.hide();
    print_outcome(outcome, options.json);
    outcomes.push_back(outcome);
  };
  lodchain::run_jobs(jobs, options.settings_for, print, std::bind_front(&Progress::note, &progress));
  return outcomes;
}

// Outside a run there is no such file.
void append(const std::string& file, const std::string& report) {
  if (file.empty()) return;
  std::ofstream stream(file, std::ios::binary | std::ios::app);
  if (!(stream << report).flush()) throw Error(fmt::format("cannot write {}", file));
}

int run(const LodOptions& options) {
  lodchain::defer_signals(Progress::erase);
  const std::vector<Job> jobs = jobs_for(options);
  warm_up(jobs.size());
  const std::vector<lodchain::Outcome> outcomes = run_and_print(jobs, options);
  if (options.json) fmt::print("{}", json_report(outcomes));
  if (const std::string file = variable("IFILE_OUTPUT"); !file.empty()) record_scores(file, outcomes);
  if (options.step) append(variable("RUNNER_STEP_REPORT"), step_report(outcomes));
  append(variable("RUNNER_VERDICTS"), verdict_report(outcomes));
  return std::ranges::any_of(outcomes, [](const auto& outcome) { return outcome.error.has_value(); }) ? 1 : 0;
}

}  // namespace

int lod_main(int argc, char** argv) {
  try {
    const std::optional<LodOptions> options = parse_lod_options({argv + 1, argv + argc});
    return options ? run(*options) : 0;
  } catch (const std::exception& failure) {
    return os::report(failure);
  }
}

}  // namespace runner::cli
