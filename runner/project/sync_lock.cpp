#include "runner/project/sync_lock.hpp"

#include <condition_variable>
#include <mutex>
#include <set>

#include "runner/git/command.hpp"
#include "runner/os/os.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// Two folders, whose times say when a holder began and when it was last alive. Only a killed one leaves them.
constexpr const char* began = "began";
constexpr const char* alive = "alive";
constexpr auto beat = 500ms;
// A living Git is done with a ref's lock by then.
constexpr auto patience = 1s;

fs::path with_word_of_waiting(const fs::path& folder) {
  if (os::FolderLock::is_held(folder)) os::print_line("Waiting for another sync or push of this folder.", stderr);
  return folder;
}

void add_lock_files(const fs::path& folder, bool descends, std::set<fs::path>& found) {
  for (const fs::path& entry : os::entries_of(folder)) {
    const fs::path name = entry.filename();
    // `git gc` goes on in the background.
    if (name.extension() == ".lock" && !name.native().starts_with("gc.")) found.insert(entry);
    if (descends || name == "refs" || name == "reftable") add_lock_files(entry, true, found);
  }
}

void keep_touching(const std::stop_token& stop, const fs::path& path) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  while (!sleeper.wait_for(lock, stop, beat, [&] { return stop.stop_requested(); })) os::touch(path);
}

}  // namespace

SyncLock::SyncLock(const Project& project)
    : project_(project), folder_(project.git_folder() / "runner-sync"), lock_(with_word_of_waiting(folder_)) {
  if (fs::exists(folder_ / began)) clear_up_after_kill();
  for (const char* mark : {began, alive}) fs::remove(folder_ / mark);
  fs::create_directory(folder_ / alive);
  shared_with_children_.emplace(folder_ / began);
  heartbeat_ = std::jthread(keep_touching, folder_ / alive);
}

SyncLock::~SyncLock() {
  for (const char* mark : {began, alive}) os::remove_tree(folder_ / mark);
}

void SyncLock::clear_up_after_kill() const {
  const fs::path git_folder = folder_.parent_path();
  // A daemon that Git started holds the lock too, but never the index.
  while (os::FolderLock::is_held(folder_ / began) &&
         (fs::exists(git_folder / "index.lock") || !os::is_older_than(folder_ / alive, 2 * patience))) {
    std::this_thread::sleep_for(20ms);
  }
  const auto first = fs::last_write_time(folder_ / began);
  const auto last = fs::last_write_time(folder_ / alive) + 3 * beat;
  std::set<fs::path> locks;
  for (const fs::path& folder : {git_folder, project_.common_git_folder()}) add_lock_files(folder, false, locks);
  for (const fs::path& lock : locks) {
    std::error_code gone;
    const auto time = fs::last_write_time(lock, gone);
    if (gone || time < first || time > last) continue;
    std::this_thread::sleep_for(
        std::min<fs::file_time_type::duration>(patience, time + patience - fs::file_time_type::clock::now()));
    if (fs::last_write_time(lock, gone) == time) fs::remove(lock, gone);
  }
}

os::Finished SyncLock::try_git(std::vector<std::string> arguments, std::string input,
                               std::map<std::string, std::optional<std::string>> environment) const {
  os::Command command = git::git_command(std::move(arguments));
  command.folder = project_.root();
  command.input = std::move(input);
  environment.merge(command.environment);
  command.environment = std::move(environment);
  if (shared_with_children_) command.descriptors = {shared_with_children_->descriptor()};
  return os::run(command);
}

}  // namespace runner::project
