#include "runner/steps/lod_chain/step.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>
#include <tbb/task_arena.h>

#include "lodchain/level_files.hpp"
#include "lodchain/ownership.hpp"
#include "lodchain/wording.hpp"
#include "runner/text.hpp"

namespace runner::steps::lod_chain {
namespace {

namespace fs = std::filesystem;

// "Props/hero." for Props/hero.obj.
std::string stem_of(const ProjectPath& mesh) {
  return mesh.str().substr(0, mesh.str().rfind('.') + 1);
}

// Finds a mesh's neighbours and side files in the project, and then on disk, where an earlier step may have put some.
class ProjectListings : public lodchain::Listings {
 public:
  explicit ProjectListings(ProjectFiles& files) : files_(files) {}

  std::vector<ProjectFiles::Entry> neighbours;  // Of the mesh in hand.

  std::vector<std::string> starting_with(const fs::path& folder, const std::string& prefix) override {
    const std::vector<std::string> on_disk = Listings::starting_with(folder, prefix);
    std::set<std::string> names(on_disk.begin(), on_disk.end());
    for (const ProjectFiles::Entry& entry : neighbours) {
      if (!entry.is_given || fs::exists(entry.path.on_disk())) names.insert(entry.path.name());
    }
    return {names.begin(), names.end()};
  }

  fs::path find(fs::path folder, const fs::path& relative) override {
    const std::optional<ProjectPath> given = files_.need(ProjectPath::of((folder / relative).lexically_normal()));
    return given ? given->on_disk() : Listings::find(std::move(folder), relative);
  }

 private:
  ProjectFiles& files_;
};

// An earlier output is replaced unseen. Anything else under such a name is read, to tell whose it is.
std::set<fs::path> need_old_chain(const ProjectPath& mesh, std::span<const ProjectFiles::Entry> neighbours,
                                  ProjectFiles& files) {
  std::set<fs::path> outputs;
  bool may_have_persons = false;
  for (const auto& [path, is_output, is_given] : neighbours) {
    if (!step().may_make(mesh, path)) continue;
    if (is_output) outputs.insert(path.on_disk());
    if (!is_output) files.need(path);
    may_have_persons |= !is_output;
  }
  // These name the textures that a person's level needs.
  for (const fs::path& output : outputs) {
    if (may_have_persons && output.extension() == ".mtl") files.need(ProjectPath::of(output));
  }
  return outputs;
}

FileResult cut(const Task& task, ProjectFiles& files, const std::shared_ptr<ProjectListings>& listings,
               SignalGuard& guard) {
  const ProjectPath& mesh = task.file.path;
  const lodchain::SettingsFor settings = settings_for(task.with);
  lodchain::Job job{.mesh = mesh.on_disk(), .deleted = task.file.kind == actions::Kind::deleted, .listings = listings};
  if (!job.deleted) files.need(mesh);
  listings->neighbours = files.list(stem_of(mesh));
  job.generated = need_old_chain(mesh, listings->neighbours, files);
  files.confirm_needs();

  std::vector<ProjectPath> refused;
  std::mutex mutex;
  job.may_save = [&](const fs::path& file) {
    if (is_saved_with_chain(task.write, mesh, settings(job.mesh), ProjectPath::of(file))) return true;
    const std::scoped_lock lock(mutex);
    refused.push_back(ProjectPath::of(file));
    return false;
  };
  FileResult result;
  const auto take = [&](const lodchain::Outcome& outcome) {
    result = result_of(outcome);
    const Report report = report_of(outcome, false);
    result.log = report.chain + report.remarks;
    // A failure may be down to a namesake, whose going then sets this mesh off.
    for (const fs::path& file : outcome.error ? outcome.side_files : std::vector<fs::path>())
      files.need(ProjectPath::of(file));
  };
  const auto watch = [&](const lodchain::Job& watched, lodchain::Activity activity) {
    if (activity == lodchain::Activity::cutting) files.confirm_needs();
    guard.note(watched, activity);
  };
  const auto work = [&] { lodchain::run_jobs({&job, 1}, settings, take, watch); };
  task.threads < tbb::this_task_arena::max_concurrency() ? tbb::task_arena(task.threads).execute(work) : work();
  result.refused = std::move(refused);
  return result;
}

class LodChain : public BuiltInStep {
 public:
  std::string_view name() const override { return "lod-chain"; }
  std::span<const actions::Setting> settings() const override { return settings_table(); }
  bool takes(const ProjectPath& file) const override { return lodchain::is_source(file.on_disk()); }
  std::string output_prefix(const ProjectPath& source) const override { return stem_of(source); }

  std::vector<ProjectPath> sure_outputs(const ProjectPath& source, const actions::Values& values) const override {
    const lodchain::Settings chosen = settings_for({values})(source.on_disk());
    const std::string stem = stem_of(source);
    std::vector outputs{
        ProjectPath(fmt::format("{}lod0{}", stem, lodchain::level_format(source.on_disk(), chosen).extension))};
    if (chosen.sheet) outputs.emplace_back(stem + "lods.png");
    if (chosen.report) outputs.emplace_back(stem + "lods.json");
    return outputs;
  }

  bool may_make(const ProjectPath& source, const ProjectPath& file) const override {
    const std::optional<fs::path> stem = lodchain::chain_of(file.on_disk());
    return stem && ProjectPath::of(*stem).str() + '.' == stem_of(source);
  }

  Processor start(ProjectFiles& files) const override {
    warm_up(true);
    isolate_fbx();
    return [&files, listings = std::make_shared<ProjectListings>(files),
            guard = std::make_shared<SignalGuard>()](const Task& task) { return cut(task, files, listings, *guard); };
  }

  void add_scores(std::span<const FileResult> results, actions::Variables& values) const override {
    const auto earlier = [&](const char* key, double fallback) {
      return values.contains(key) ? std::strtod(values[key].c_str(), nullptr) : fallback;
    };
    double score = earlier("score", 0), surface = earlier("surface", 1);
    for (const FileResult& result : results) {
      if (!result.failure.empty() || !result.scores.contains("looks") || !result.scores.contains("surface")) continue;
      score = std::max(score, 1 - result.scores.at("looks"));
      surface = std::min(surface, result.scores.at("surface"));
    }
    values["score"] = fmt::format("{:.4f}", score);
    values["surface"] = fmt::format("{:.4f}", surface);
  }

  // Such as "1 mesh needs attention (rock.obj), 2 failed, 6 are good (surface 0.93 or better)".
  std::string verdict(std::span<const FileResult> results) const override {
    std::vector<std::string> flawed, parts;
    std::size_t failed = 0, good = 0, deleted = 0;
    double worst = 1;
    for (const FileResult& result : results) {
      if (!result.failure.empty()) {
        ++failed;
      } else if (result.is_deleted) {
        deleted += result.removed.empty() ? 0 : 1;
      } else if (!result.warning.empty()) {
        flawed.push_back(shown(result.path.name()));
      } else if (const auto lod0 = result.scores.find("lod0"); lod0 != result.scores.end()) {
        ++good;
        worst = std::min(worst, lod0->second);
      }
    }
    const auto add = [&](std::size_t count, std::string_view one, std::string_view several, std::string_view detail) {
      if (count == 0) return;
      const std::string_view noun = !parts.empty() ? "" : count == 1 ? " mesh" : " meshes";
      parts.push_back(fmt::format("{}{} {}{}", count, noun, count == 1 ? one : several, detail));
    };
    add(flawed.size(), "needs attention", "need attention", fmt::format(" ({})", lodchain::some_of(flawed)));
    add(failed, "failed", "failed", "");
    add(good, "is good", "are good",
        fmt::format(" (surface {:.2f}{})", std::floor(worst * 100) / 100, good > 1 && worst < 1 ? " or better" : ""));
    add(deleted, "was deleted, with its levels", "were deleted, with their levels", "");
    return parts.empty() ? "No mesh was cut" : fmt::to_string(fmt::join(parts, ", "));
  }
};

}  // namespace

const BuiltInStep& step() {
  static const LodChain lod_chain;
  return lod_chain;
}

bool is_saved_with_chain(const actions::GlobList& write, const ProjectPath& mesh, const lodchain::Settings& settings,
                         const ProjectPath& file) {
  const std::string_view extension = lodchain::level_format(mesh.on_disk(), settings).extension;
  return write.matches(file) || !write.matches(fmt::format("{}lod0{}", stem_of(mesh), extension));
}

}  // namespace runner::steps::lod_chain
