// The library's front door: from names of meshes to their chains on disk.
#pragma once
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>

#include "lodchain/error.hpp"
#include "lodchain/listings.hpp"
#include "lodchain/measure/measure.hpp"
#include "lodchain/roblox_rules.hpp"
#include "lodchain/settings.hpp"

namespace lodchain {

struct Job {
  std::filesystem::path mesh;
  bool deleted = false;  // Remove its chain instead.
  // Files beside the mesh that the caller knows to be an action's untouched output, whatever they hold. They
  // need not be on disk.
  std::set<std::filesystem::path> generated;
  // If set, whether the caller would save a file. No bake then names one that it would not.
  std::function<bool(const std::filesystem::path&)> may_save;
  std::shared_ptr<Listings> listings;  // If set, it finds the files around the mesh.
};

struct LevelReport {
  std::filesystem::path file;
  size_t triangles;
  Scores scores;
  int cuts;
};

struct Outcome {
  Job job;
  bool skipped = false;  // A level, or no mesh at all.
  std::optional<MeshError> error;
  size_t triangles = 0;
  std::vector<LevelReport> levels;
  std::vector<std::filesystem::path> removed, left_alone, side_files;
  std::vector<std::filesystem::path> changed;  // Every file that was written or removed.
  std::vector<std::filesystem::path> outputs;  // The chain's files, also those that were right already.
  std::vector<std::string> notes, lost_files, repairs;
  Readiness readiness;
};

// A process that ends between `replacing` and `done` can leave half a chain.
enum class Activity { reading, cutting, replacing, done };
// Called from several threads at once, as each job gets further.
using Watcher = std::function<void(const Job& job, Activity activity)>;

// Works on several meshes at once, each alone in its success or failure. `report` gets the outcomes one at a time, in
// the jobs' order, as soon as they are known.
void run_jobs(
    std::span<const Job> jobs, const SettingsFor& settings_for, const std::function<void(const Outcome&)>& report,
    const Watcher& watch = [](const Job&, Activity) {});

}  // namespace lodchain
