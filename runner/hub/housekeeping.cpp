#include "runner/hub/housekeeping.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>
#include <vector>

#include <fmt/core.h>

#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/git/push_note.hpp"
#include "runner/git/repository.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::hub {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using std::chrono::file_clock;

constexpr int object_folders = 256;
constexpr std::size_t most_loose_objects = 1000;
// With as many others, still short of the 50 packs at which Git would merge them all.
constexpr std::size_t most_ledger_packs = 20;
constexpr std::size_t fewest_ledger_packs = 5;
constexpr std::string_view ledger_pack_name = "ledger";

// Git drops an unreachable object by the date of its file. So the ledger's packs get a date that no person's has.
constexpr std::chrono::sys_seconds date_of_ledger_packs = std::chrono::sys_days(std::chrono::year(1985) / 1 / 1);
constexpr const char* just_after_that_date = "1985-02-01";

// A command that is not a run, such as `runs add`, pushes what it has written well within this time.
constexpr auto longest_push = 1h;

fs::path packs_of(const fs::path& repository) {
  return repository / "objects/pack";
}

// Objects are spread evenly over their folders, so a few of those tell about all.
std::vector<std::string> loose_objects(const fs::path& repository, int folders) {
  std::vector<std::string> ids;
  for (int number = 0; number < folders; ++number) {
    const std::string start = fmt::format("{:02x}", number);
    for (const fs::path& file : os::entries_of(repository / "objects" / start)) {
      const std::string rest = file.filename();
      if (rest.find_first_not_of("0123456789abcdef") == std::string::npos) ids.push_back(start + rest);
    }
  }
  return ids;
}

std::size_t estimate_loose(const fs::path& repository) {
  constexpr int sampled = 16;
  return loose_objects(repository, sampled).size() * (object_folders / sampled);
}

// Git does all the deleting, by its own rules of what is reachable or recent, and under its own lock.
class Packer {
 public:
  // Git removes each folder of objects that it leaves empty, and a push that was about to use it then fails. So each
  // gets a file, named like one of Git's own drafts.
  Packer(fs::path repository, std::stop_token stop) : repository_(std::move(repository)), stop_(std::move(stop)) {
    for (int number = 0; number < object_folders; ++number) std::ofstream(placeholder(number)).close();
  }
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;
  ~Packer() {
    for (int number = 0; number < object_folders; ++number) os::remove_tree(placeholder(number));
  }

  void pack_loose_objects(const std::string& ledger_ref) const {
    // Without its parents, a pending save brings no file of the project along.
    write_pack(ledger_pack_name, "--incremental",
               git({"rev-list", "--objects", "--no-walk", fmt::format("--author=<{}>", git::runner_email), "--stdin"},
                   loose_ledger_commits()));
    // `git repack` would also take what the ledger has gained meanwhile.
    write_pack("pack", "--incremental",
               git({"rev-list", "--objects", "--unpacked", "--exclude=" + ledger_ref, "--all"}));
    git({"prune-packed", "--quiet"});
  }

  void collect_garbage_if_due(const std::string& ledger_ref) const {
    // Soon after a cut is best. A commit of the ledger that comes during a collection lands in the project's pack, and
    // once it is dead keeps all before it for two weeks. Not at once, since other machines may be a step behind.
    const int commits = std::stoi(git({"rev-list", "--count", "--first-parent", ledger_ref, "--"}));
    const bool was_cut_lately = commits > 10 && commits < 300;
    if (ledger_packs().size() > (was_cut_lately ? fewest_ledger_packs : most_ledger_packs) ||
        estimate_loose(repository_) > most_loose_objects / 2) {
      collect_garbage(ledger_ref);
    }
    // Only a file's owner can date it, and the next to collect may be another user.
    for (const fs::path& pack : ledger_packs()) release(pack);
  }

  // The mirror of a hub on this disk has no refs. This also drops its copies of what the hub has packed.
  void prune(fs::file_time_type before) const {
    const auto time = std::chrono::floor<std::chrono::seconds>(file_clock::to_sys(before));
    git({"prune", fmt::format("--expire=@{} +0000", time.time_since_epoch().count())});
  }

 private:
  fs::path placeholder(int folder) const { return repository_ / fmt::format("objects/{:02x}/tmp_obj_runner", folder); }

  os::Finished try_git(std::vector<std::string> arguments, std::string input = {}) const {
    os::Command command = git::git_command(std::move(arguments));
    command.environment["GIT_DIR"] = repository_;
    command.folder = repository_;
    command.input = std::move(input);
    command.detached = true;
    command.stop = stop_;
    return os::run(command);
  }

  std::string output_of(os::Finished finished) const {
    if (finished.ok()) return std::move(finished.output);
    throw Error(fmt::format("cannot pack {}: {}", repository_.string(), git::words_of(finished)),
                "Runs go on, but the folder grows. See whether `git gc` works there.");
  }

  std::string git(std::vector<std::string> arguments, std::string input = {}) const {
    return output_of(try_git(std::move(arguments), std::move(input)));
  }

  // Those of `ids` for which ID + `suffix` names an object of `type`, or "missing".
  std::vector<std::string> select(const std::vector<std::string>& ids, std::string_view suffix,
                                  std::string_view type) const {
    std::string names;
    for (const std::string& id : ids) names += fmt::format("{}{}\n", id, suffix);
    std::istringstream answers(git({"cat-file", "--buffer", "--batch-check=%(objecttype)"}, std::move(names)));
    std::vector<std::string> selected;
    for (const std::string& id : ids) {
      if (std::string answer; std::getline(answers, answer) && answer.ends_with(type)) selected.push_back(id);
    }
    return selected;
  }

  // No ref leads to those of a history that was cut, or of a push that lost its race. A run's save has the same
  // author, but always holds the action that made it.
  std::string loose_ledger_commits() const {
    const std::vector<std::string> commits = select(loose_objects(repository_, object_folders), "", "commit");
    std::string lines;
    for (const std::string& id : select(select(commits, ":ledger.json", "blob"), ":.interlinked", "missing")) {
      lines += id + '\n';
    }
    return lines;
  }

  fs::path write_pack(std::string_view prefix, const char* option, const std::string& objects) const {
    const std::string base = packs_of(repository_) / prefix;
    const std::string name = git({"pack-objects", "-q", "--non-empty", "--delta-base-offset", option, base}, objects);
    return fmt::format("{}-{}.pack", base, first_line(name));
  }

  std::vector<fs::path> ledger_packs() const {
    std::vector<fs::path> packs = os::entries_of(packs_of(repository_));
    std::erase_if(packs, [](const fs::path& file) {
      return file.extension() != ".pack" || !file.filename().native().starts_with(ledger_pack_name);
    });
    return packs;
  }

  // Leaves to Git's next collection whatever is unreachable in the pack.
  static void release(fs::path pack) {
    std::error_code not_ours;
    fs::last_write_time(pack, file_clock::from_sys(date_of_ledger_packs), not_ours);
    fs::remove(pack.replace_extension("keep"), not_ours);
  }

  // A push that needs an object which is there already renews the date of its pack, and `release` may have undone that.
  bool outlast_pushes() const {
    std::vector<fs::path> pushes = git::quarantines_in(repository_);
    for (int turn = 0; turn < 100 && !pushes.empty() && !stop_.stop_requested(); ++turn) {
      std::this_thread::sleep_for(50ms);
      std::erase_if(pushes, [](const fs::path& quarantine) { return !fs::exists(quarantine); });
    }
    return pushes.empty();
  }

  // Whoever changes any of these may have a use for unreachable objects.
  bool has_own_policy() const {
    return try_git({"config", "--get-regexp", R"(^(gc\.(auto|pruneexpire)|receive\.autogc|maintenance\.auto)$)"}).ok();
  }

  void collect_garbage(const std::string& ledger_ref) const {
    // The living ledger stays out of the project's pack, where it would lose its date.
    fs::path living =
        write_pack(ledger_pack_name, "--local", git({"rev-list", "--objects", "--first-parent", ledger_ref, "--"}));
    for (const fs::path& pack : ledger_packs()) {
      if (pack != living) release(pack);
    }
    if (!outlast_pushes()) return;
    os::write_file(living.replace_extension("keep"), "");
    std::vector<std::string> arguments;
    for (const char* setting :
         {"gc.cruftPacks=true", "gc.bigPackThreshold=256m", "repack.packKeptObjects=false", "gc.packRefs=false",
          "gc.reflogExpire=never", "gc.reflogExpireUnreachable=never", "gc.worktreePruneExpire=never"}) {
      arguments.insert(arguments.end(), {"-c", setting});
    }
    if (has_own_policy())
      arguments.insert(arguments.end(), {"-c", fmt::format("gc.pruneExpire={}", just_after_that_date)});
    // `git gc` alone would not take the lock under which a newer Git repacks after a push.
    arguments.insert(arguments.end(), {"maintenance", "run", "--quiet", "--task=gc"});
    const os::Finished collected = try_git(std::move(arguments));
    fs::remove(living);
    if (!collected.errors.contains("gc is already running")) output_of(collected);
  }

  fs::path repository_;
  std::stop_token stop_;
};

// They hold the outputs of runs, which the hub has by now or never will.
void drop_packs(const fs::path& mirror, fs::file_time_type before) {
  for (fs::path file : os::entries_of(packs_of(mirror))) {
    std::error_code gone;
    if (file.extension() != ".pack" || fs::last_write_time(file, gone) >= before) continue;
    for (const char* ending : {"idx", "pack", "rev"}) fs::remove(file.replace_extension(ending), gone);
  }
}

}  // namespace

os::FolderLock lock_packs(const fs::path& repository) {
  return os::FolderLock(packs_of(repository));
}

Housekeeper::Housekeeper(fs::path mirror, std::optional<fs::path> hub)
    : mirror_(std::move(mirror)), hub_(std::move(hub)) {}

std::size_t Housekeeper::count_loose() const {
  return std::max(estimate_loose(mirror_), hub_ ? estimate_loose(*hub_) : 0);
}

void Housekeeper::tidy(const std::string& ledger_ref, fs::file_time_type in_use_since) {
  if (hub_) drop_packs(mirror_, in_use_since);
  if (work_.valid() && work_.wait_for(0s) != std::future_status::ready) return;
  const std::size_t loose = count_loose();
  loose_left_ = work_.valid() ? loose : std::min(loose, loose_left_);
  if (work_.valid()) work_.get();
  if (loose <= loose_left_ + most_loose_objects) return;
  work_ = std::async(std::launch::async, [this, ledger_ref, in_use_since] {
    const fs::path store = hub_.value_or(mirror_);
    if (!fs::exists(packs_of(store)) || os::FolderLock::is_held(packs_of(store))) return;
    const os::FolderLock lock = lock_packs(store);
    const Packer packer(store, stop_.get_token());
    packer.pack_loose_objects(ledger_ref);
    if (hub_) Packer(mirror_, stop_.get_token()).prune(std::min(in_use_since, file_clock::now() - longest_push));
    packer.collect_garbage_if_due(ledger_ref);
  });
}

void Housekeeper::finish(const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] { stop_.request_stop(); });
  if (!work_.valid()) return;
  work_.wait();
  if (!stop.stop_requested()) work_.get();
}

}  // namespace runner::hub
