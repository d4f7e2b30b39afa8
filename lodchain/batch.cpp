#include "lodchain/batch.hpp"

#include <mutex>

#include <fmt/core.h>

#include "lodchain/caps.hpp"
#include "lodchain/files.hpp"
#include "lodchain/formats/flatten.hpp"
#include "lodchain/interruption.hpp"
#include "lodchain/level_files.hpp"
#include "lodchain/profile.hpp"
#include "lodchain/schedule.hpp"
#include "lodchain/show/report.hpp"
#include "lodchain/show/sheet.hpp"

namespace lodchain {

namespace fs = std::filesystem;

namespace {

// Memory grows with the bytes of the sources being worked on. One that is larger than this runs alone.
constexpr uintmax_t most_bytes_at_once = 256 << 20;

uintmax_t bytes_to_read(const Job& job) {
  std::error_code absent;
  const uintmax_t size = fs::file_size(job.mesh, absent);
  return absent || job.deleted || !is_source(job.mesh) ? 0 : size;
}

std::string read_source(const fs::path& mesh) {
  const PhaseTimer timer(Phase::read);
  std::string bytes = read_bytes(mesh);
  if (bytes.empty()) throw MeshError("the file is empty; export the mesh again");
  if (is_lfs_pointer(bytes)) {
    throw MeshError("this is a Git LFS pointer, not a mesh; fetch the file with `git lfs pull`", 1);
  }
  return bytes;
}

class Batch {
 public:
  Batch(const SettingsFor& settings_for, const Watcher& watch) : settings_for_(settings_for), watch_(watch) {}

  Outcome run(const Job& job) {
    Outcome outcome{job, !is_source(job.mesh)};
    if (outcome.skipped) return outcome;
    Reading reading{job.mesh};
    try {
      const Settings& settings = settings_for_(job.mesh);
      const LevelFiles files(job.mesh, level_format(job.mesh, settings), listings_);
      const auto rival = rival_of(job.mesh, files);
      if (job.deleted) {
        // After hero.fbx is replaced by hero.glb, the levels are the new mesh's.
        if (!rival || level_format(*rival, settings_for_(*rival)).extension != files.path(0).extension()) {
          replace(files, {}, {}, settings, outcome);
        }
      } else if (rival) {
        reading.side_files.push_back(*rival);
        throw MeshError(
            fmt::format("{} would write the same levels, sheet or report; rename one of the two", rival->string()));
      } else {
        make(job, files, settings, reading, outcome);
      }
    } catch (const MeshError& error) {
      outcome.error = error;
    } catch (const std::system_error& failure) {
      outcome.error = MeshError("cannot read it: " + failure.code().message());
    } catch (const std::bad_alloc&) {
      outcome.error = MeshError("not enough memory to cut it");
    }
    outcome.side_files = std::move(reading.side_files);
    outcome.notes = std::move(reading.notes);
    return outcome;
  }

 private:
  // Another mesh that has levels, a sheet or a report of the same name.
  std::optional<fs::path> rival_of(const fs::path& mesh, const LevelFiles& files) const {
    const Settings& ours = settings_for_(mesh);
    for (const fs::path& other : files.namesakes()) {
      const Settings& theirs = settings_for_(other);
      if (&level_format(other, theirs) == &level_format(mesh, ours) || (ours.sheet && theirs.sheet) ||
          (ours.report && theirs.report)) {
        return other;
      }
    }
    return std::nullopt;
  }

  void make(const Job& job, const LevelFiles& files, const Settings& settings, Reading& reading, Outcome& outcome) {
    const fs::path& mesh = reading.file;
    const uintmax_t size = fs::file_size(mesh);
    if (size > largest_file) throw MeshError("the file is over the limit of 2 GiB; split the model");
    watch_(job, Activity::reading);
    reading.level_extension = settings.format;
    const auto source = format_of(mesh)->load(read_source(mesh), reading);
    watch_(job, Activity::cutting);
    Model& model = source->model;
    check_instances(model);
    mark_uncut_parts(model, settings);
    note_idle_keep(model, settings, reading.notes);

    const Format& format = level_format(mesh, settings);
    const bool converts = !source->has_asked_format && format.extension != format_of(mesh)->level_extension;
    if (converts && format.is_flat) model = flattened(std::move(model));
    const auto converter = converts ? format.writer_for(model, reading) : nullptr;
    const LevelWriter& writer = converter ? *converter : *source;
    const std::vector<Level> chain = make_chain(model, writer, settings);
    std::vector<Companion> companions = writer.companions();
    const auto taken = settings.sheet || settings.report ? files.taken(chain, settings.force) : std::set<size_t>{};
    if (settings.sheet) companions.push_back({"png", sheet_png(model, chain, settings, taken)});
    if (settings.report) {
      std::vector<std::string> names(chain.size());
      for (size_t i = 0; i < chain.size(); ++i) names[i] = files.path(i).filename();
      companions.push_back({"json", report_json(model, chain, mesh.filename().string(), names, taken)});
    }
    note_unreadable_images(model, reading.notes);
    replace(files, chain, companions, settings, outcome);

    outcome.readiness = check_for_roblox(model, chain[0].shape.empty() ? model.shape : chain[0].shape, settings);
    outcome.triangles = drawn_triangles(model, model.shape);
    for (size_t i = 0; i < chain.size(); ++i) {
      outcome.levels.push_back({files.path(i), chain[i].triangles, chain[i].scores, chain[i].cuts});
    }
  }

  static void replace(const LevelFiles& files, std::span<const Level> chain, std::span<const Companion> companions,
                      const Settings& settings, Outcome& outcome) {
    const Uninterrupted whole;
    LevelFiles::Changes changes = files.replace(chain, companions, settings.force);
    outcome.removed = std::move(changes.removed);
    outcome.left_alone = std::move(changes.left_alone);
  }

  const SettingsFor& settings_for_;
  const Watcher& watch_;
  Listings listings_;
};

}  // namespace

void run_jobs(std::span<const Job> jobs, const SettingsFor& settings_for,
              const std::function<void(const Outcome&)>& report, const Watcher& watch) {
  Batch batch(settings_for, watch);
  std::vector<uintmax_t> sizes(jobs.size());
  std::ranges::transform(jobs, sizes.begin(), bytes_to_read);
  std::mutex mutex;
  std::vector<std::optional<Outcome>> outcomes(jobs.size());
  auto next = outcomes.begin();
  largest_first(sizes, most_bytes_at_once, [&](size_t index) {
    Outcome outcome = batch.run(jobs[index]);
    watch(jobs[index], Activity::done);
    const std::scoped_lock lock(mutex);
    outcomes[index] = std::move(outcome);
    for (; next != outcomes.end() && *next; ++next) report(**next);
  });
}

}  // namespace lodchain
