#include "lodchain/batch.hpp"

#include <condition_variable>

#include <fmt/core.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "lodchain/caps.hpp"
#include "lodchain/files.hpp"
#include "lodchain/level_files.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

namespace fs = std::filesystem;

namespace {

constexpr uintmax_t largest_source = uintmax_t{2} << 30;
// Memory grows with the bytes of the sources being worked on. One that is larger than this runs alone.
constexpr uintmax_t most_bytes_at_once = 256 << 20;

class Admission {
 public:
  struct Gate {
    std::mutex mutex;
    std::condition_variable freed;
    uintmax_t bytes = 0;
  };

  Admission(Gate& gate, uintmax_t bytes) : gate_(gate), bytes_(bytes) {
    std::unique_lock lock(gate.mutex);
    gate.freed.wait(lock, [&] { return gate.bytes == 0 || gate.bytes + bytes <= most_bytes_at_once; });
    gate.bytes += bytes;
  }
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
  ~Admission() {
    const std::scoped_lock lock(gate_.mutex);
    gate_.bytes -= bytes_;
    gate_.freed.notify_all();
  }

 private:
  Gate& gate_;
  uintmax_t bytes_;
};

std::string read_source(const fs::path& mesh) {
  const PhaseTimer timer(Phase::read);
  std::string bytes = read_bytes(mesh);
  if (bytes.empty()) throw MeshError("the file is empty; export the mesh again");
  if (bytes.starts_with("version https://git-lfs.github.com/spec/")) {
    throw MeshError("this is a Git LFS pointer, not a mesh; fetch the file with `git lfs pull`", 1);
  }
  return bytes;
}

class Batch {
 public:
  explicit Batch(const Settings& settings) : settings_(settings) {}

  Outcome run(const Job& job) {
    Outcome outcome{job, !is_source(job.mesh)};
    if (outcome.skipped) return outcome;
    Reading reading{job.mesh};
    try {
      const LevelFiles files(job.mesh, listings_);
      if (!job.deleted) {
        make(files, reading, outcome);
      } else if (files.sources().empty()) {  // After hero.OBJ is renamed to hero.obj, the levels are the new name's.
        replace(files, {}, outcome);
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
  void make(const LevelFiles& files, Reading& reading, Outcome& outcome) {
    const fs::path& mesh = reading.file;
    const uintmax_t size = fs::file_size(mesh);
    if (size > largest_source) throw MeshError("the file is over the limit of 2 GiB; split the model");
    for (const fs::path& other : files.sources()) {
      if (other.filename() == mesh.filename() || fs::equivalent(other, mesh)) continue;
      throw MeshError(fmt::format("{} would write the same levels; rename one of the two", other.string()));
    }
    const Admission admission(gate_, size);
    const auto source = format_of(mesh)->load(read_source(mesh), reading);
    mark_uncut_parts(source->model, settings_);
    const std::vector<Level> chain = make_chain(*source, settings_);
    replace(files, chain, outcome);
    outcome.triangles = count_triangles(source->model.shape);
    for (size_t i = 0; i < chain.size(); ++i) {
      outcome.levels.push_back({files.path(i), chain[i].triangles, chain[i].scores, chain[i].cuts});
    }
  }

  void replace(const LevelFiles& files, std::span<const Level> chain, Outcome& outcome) const {
    LevelFiles::Changes changes = files.replace(chain, settings_.force);
    outcome.removed = std::move(changes.removed);
    outcome.left_alone = std::move(changes.left_alone);
  }

  const Settings& settings_;
  Listings listings_;
  Admission::Gate gate_;
};

}  // namespace

void run_jobs(std::span<const Job> jobs, const Settings& settings, const std::function<void(const Outcome&)>& report) {
  Batch batch(settings);
  if (jobs.size() == 1) return report(batch.run(jobs.front()));
  size_t next = 0;
  const auto take = [&](tbb::flow_control& flow) {
    if (next == jobs.size()) flow.stop();
    return next++;
  };
  // Isolated, so that a thread which waits inside one mesh does not start another on top of it.
  const auto work = [&](size_t job) { return tbb::this_task_arena::isolate([&] { return batch.run(jobs[job]); }); };
  tbb::parallel_pipeline(jobs.size() + 1,
                         tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order, take) &
                             tbb::make_filter<size_t, Outcome>(tbb::filter_mode::parallel, work) &
                             tbb::make_filter<Outcome, void>(tbb::filter_mode::serial_in_order,
                                                             [&](const Outcome& outcome) { report(outcome); }));
}

}  // namespace lodchain
