#include "lodchain/batch.hpp"

#include <mutex>

#include "lodchain/formats/obj/obj.hpp"
#include "lodchain/level_files.hpp"
#include "lodchain/loading.hpp"
#include "lodchain/schedule.hpp"
#include "lodchain/show/report.hpp"
#include "lodchain/show/sheet.hpp"
#include "lodchain/verdict.hpp"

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

std::vector<Companion> companions_of(const LoadedMesh& loaded, std::span<const Level> chain, const LevelFiles& files,
                                     const fs::path& mesh, const Settings& settings) {
  std::vector<Companion> companions = chain[0].remade ? chain[0].companions : loaded.writer().companions();
  if (!settings.sheet && !settings.report) return companions;
  const std::set<size_t> taken = files.taken(chain, settings.force);
  if (settings.sheet) companions.push_back({"png", sheet_png(loaded.model(), chain, settings, taken)});
  if (settings.report) {
    std::vector<std::string> names(chain.size());
    for (size_t i = 0; i < chain.size(); ++i) names[i] = files.path(i).filename();
    companions.push_back({"json", report_json(loaded.model(), chain, mesh.filename().string(), names, taken)});
  }
  return companions;
}

// A converter takes its notes before any repair.
void revise_notes(const Model& source, const Model& lod0, const Format& format, Reading& reading) {
  if (format.extension == ".obj") obj::revise_notes_for_remade(source, reading);
  if (std::ranges::count(lod0.objects, false, &Object::is_helper) > 1) return;
  std::erase(reading.notes, reading.note_of_joining);
}

class Batch {
 public:
  Batch(const SettingsFor& settings_for, const Watcher& watch) : settings_for_(settings_for), watch_(watch) {}

  Outcome run(const Job& job) {
    Outcome outcome{job, !is_source(job.mesh)};
    if (outcome.skipped) return outcome;
    Reading reading{.file = job.mesh, .listings = job.listings ? job.listings : listings_};
    outcome.error = failure_of([&] {
      const Settings& settings = settings_for_(job.mesh);
      const LevelFiles files(job.mesh, level_format(job.mesh, settings), *reading.listings, job.generated,
                             job.may_save);
      const auto rival = rival_of(job.mesh, files, settings_for_);
      if (job.deleted) {
        // After hero.fbx is replaced by hero.glb, the levels are the new mesh's.
        if (!rival || level_format(*rival, settings_for_(*rival)).extension != files.path(0).extension()) {
          replace(job, files, {}, {}, settings, reading, outcome);
        }
      } else if (rival) {
        reading.side_files.push_back(*rival);
        throw rivalry(*rival);
      } else {
        make(job, files, settings, reading, outcome);
      }
    });
    outcome.side_files = std::move(reading.side_files);
    outcome.notes = std::move(reading.notes);
    for (const auto& [name, loss] : reading.lost_files) outcome.lost_files.push_back(name);
    return outcome;
  }

 private:
  void make(const Job& job, const LevelFiles& files, const Settings& settings, Reading& reading, Outcome& outcome) {
    watch_(job, Activity::reading);
    if (job.may_save) {
      reading.may_save = [&](std::string_view suffix) {
        return job.may_save(files.path(Companion{std::string(suffix)}));
      };
    }
    const LoadedMesh loaded(files.guiding(reading, settings.force), settings);
    watch_(job, Activity::cutting);
    const Model& model = loaded.model();
    const std::vector<Level> chain = make_chain(model, loaded.writer(), settings);
    note_unreadable_images(model, reading.notes);
    if (chain[0].remade) revise_notes(model, *chain[0].remade, level_format(job.mesh, settings), reading);
    if (settings.bake == Bake::always && loaded.writer().remaking() < Remaking::colour_maps) {
      reading.notes.emplace_back(
          "not baked, though `bake` is `always`: that needs OBJ or GLB levels, and in an action `*.lod*.*` under "
          "`needs.write`");
    }
    outcome.readiness = judge_lod0(model, chain[0], settings, reading, loaded.writer().remaking());
    outcome.repairs = chain[0].repairs;
    std::vector<std::string>& warnings = outcome.readiness.warnings;
    if (settings.strict && !warnings.empty()) throw MeshError("`strict` refuses it: " + warnings.front());

    const std::vector<Companion> companions = companions_of(loaded, chain, files, job.mesh, settings);
    replace(job, files, chain, companions, settings, reading, outcome);
    if (std::ranges::count(outcome.left_alone, files.path(0)) > 0) {
      warnings = {"lod0 is a person's file, so it was neither replaced nor checked; delete it, or use `force`"};
    }
    outcome.triangles = drawn_triangles(model, model.shape);
    for (size_t i = 0; i < chain.size(); ++i) {
      outcome.levels.push_back({files.path(i), chain[i].triangles, chain[i].scores, chain[i].cuts});
    }
  }

  void replace(const Job& job, const LevelFiles& files, std::span<const Level> chain,
               std::span<const Companion> companions, const Settings& settings, Reading& reading, Outcome& outcome) {
    watch_(job, Activity::replacing);
    LevelFiles::Changes changes = files.replace(chain, companions, reading.side_files, settings.force);
    reading.notes.insert(reading.notes.end(), changes.notes.begin(), changes.notes.end());
    outcome.changed = std::move(changes.changed);
    outcome.outputs = std::move(changes.outputs);
    outcome.removed = std::move(changes.removed);
    outcome.left_alone = std::move(changes.left_alone);
  }

  const SettingsFor& settings_for_;
  const Watcher& watch_;
  std::shared_ptr<Listings> listings_ = std::make_shared<Listings>();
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
