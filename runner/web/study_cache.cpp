#include "runner/web/study_cache.hpp"

#include <fmt/core.h>

#include "lodchain/show/turntable.hpp"
#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/steps/lod_chain/step.hpp"
#include "runner/web/chain_json.hpp"

namespace runner::web {
namespace {

namespace fs = std::filesystem;

constexpr size_t thumbnail_side = 96;

// A mesh with its settings, and its level files as they are now.
class Subject {
 public:
  Subject(const fs::path& root, const Catalogue& catalogue, const std::string& path)
      : root_(root),
        mesh_(root / path),
        recipe_(catalogue.recipe_for(path)),
        settings_(recipe_.settings_for(path)),
        files_(mesh_, lodchain::level_format(mesh_, settings_), listings_),
        stamps_(catalogue.actions_revision() + stamp_of(mesh_)) {
    for (const auto& [number, level] : files_.saved()) stamps_ += std::to_string(number) + stamp_of(level);
    for (const fs::path& namesake : files_.namesakes()) stamps_ += namesake;
  }

  std::string stamp(std::span<const fs::path> side_files) const {
    std::string stamps = stamps_;
    for (const fs::path& file : side_files) stamps += stamp_of(file);
    return digest_of(stamps);
  }

  lodchain::Reading reading() const {
    lodchain::Reading reading{.file = mesh_, .may_open = file_filter()};
    if (!recipe_.action) return reading;
    reading.may_save = [write = recipe_.action->write, mesh = mesh_.lexically_relative(root_),
                        settings = settings_](std::string_view suffix) {
      return steps::lod_chain::is_saved_with_chain(
          write, actions::ProjectPath::of(mesh), settings,
          actions::ProjectPath::of(fs::path(mesh).replace_extension(fmt::format(".lods.{}", suffix))));
    };
    return reading;
  }

  std::shared_ptr<const lodchain::Study> study(std::shared_ptr<lodchain::Reading> reading) const {
    const auto settings_for = [&](const fs::path& mesh) -> const lodchain::Settings& {
      return recipe_.settings_for(mesh.lexically_relative(root_));
    };
    if (const auto rival = lodchain::rival_of(mesh_, files_, settings_for)) throw lodchain::rivalry(rival->filename());
    return std::make_shared<lodchain::Study>(std::move(reading), files_, settings_);
  }

 private:
  // What a run would see, so that its levels come out the same here.
  std::function<bool(const fs::path&)> file_filter() const {
    return [root = root_, action = recipe_.action](const fs::path& file) {
      const fs::path path = file.lexically_relative(root);
      if (path.empty() || *path.begin() == ".." || *path.begin() == ".git" || !os::is_plain_file(root, path))
        return false;
      return !action || action->may_read(path.native()) || action->may_write(path.native());
    };
  }

  const fs::path& root_;
  fs::path mesh_;
  const Recipe& recipe_;
  const lodchain::Settings& settings_;
  lodchain::Listings listings_;
  lodchain::LevelFiles files_;
  std::string stamps_;
};

}  // namespace

std::shared_ptr<const MeshSummary> StudyCache::fresh_summary(const Catalogue& catalogue, const std::string& path) {
  auto known = summaries_.find(path);
  return known && known->stamp == Subject(root_, catalogue, path).stamp(known->side_files) ? known : nullptr;
}

StudyCache::Studied StudyCache::load(const Catalogue& catalogue, const std::string& path, Use use) {
  const std::scoped_lock lock(loading_[static_cast<size_t>(use)]);
  // Another request may have done the work meanwhile.
  if (const auto known = fresh_summary(catalogue, path)) {
    auto kept = studies_.find(key_of(path, *known));
    if (kept || use == Use::list) return {known, std::move(kept)};
  }
  const Subject subject(root_, catalogue, path);
  auto summary = std::make_shared<MeshSummary>();
  std::shared_ptr<const lodchain::Study> study;
  const auto reading = std::make_shared<lodchain::Reading>(subject.reading());
  const auto failure = lodchain::failure_of([&] { study = subject.study(reading); });
  summary->side_files = reading->side_files;
  summary->stamp = subject.stamp(summary->side_files);
  const Recipe& recipe = catalogue.recipe_for(path);
  if (failure) {
    summary->reply = broken_mesh_reply(*failure, recipe, summary->stamp);
  } else {
    summary->reply = mesh_reply(*study, recipe, summary->stamp);
    summary->thumbnail = thumbnail_png(*study, nullptr, lodchain::Finish::painted, thumbnail_side);
    if (use == Use::viewer) studies_.put(key_of(path, *summary), study, study->memory());
  }
  constexpr size_t bytes_of_a_path = 512;
  summaries_.put(
      path, summary,
      summary->reply.body.size() + summary->thumbnail.size() + bytes_of_a_path * (1 + summary->side_files.size()));
  return {std::move(summary), std::move(study)};
}

std::shared_ptr<const MeshSummary> StudyCache::summary(const Catalogue& catalogue, const std::string& path, Use use) {
  auto known = fresh_summary(catalogue, path);
  return known ? known : load(catalogue, path, use).summary;
}

std::shared_ptr<const lodchain::Study> StudyCache::study(const Catalogue& catalogue, const std::string& path) {
  const auto known = summaries_.find(path);
  auto study = known ? studies_.find(key_of(path, *known)) : nullptr;
  if (!study) study = load(catalogue, path, Use::viewer).study;
  if (!study) throw Error(fmt::format("{} cannot be read", path));
  return study;
}

}  // namespace runner::web
