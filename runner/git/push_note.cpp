#include "runner/git/push_note.hpp"

#include <algorithm>
#include <fstream>
#include <thread>

#include <fmt/core.h>

#include "runner/git/command.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::git {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr const char* notes_folder = "objects/info";
constexpr std::string_view note_prefix = "runner-push-";
constexpr const char* moves_file = "moves";
// Someone else's push may be under way, and would be done with its files by then.
constexpr auto patience = 1s;
// What is much newer than a note is not its push's.
constexpr auto longest_start = 30s;

std::vector<fs::path> named_like(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> found = os::entries_of(folder);
  std::erase_if(found, [&](const fs::path& entry) { return !entry.filename().native().starts_with(prefix); });
  return found;
}

std::string first_word_of(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

// The earliest time there is, for a file that is gone.
fs::file_time_type time_of(const fs::path& file) {
  std::error_code gone;
  return fs::last_write_time(file, gone);
}

class DeadPush {
 public:
  DeadPush(fs::path hub, const fs::path& note) : hub_(std::move(hub)), began_(time_of(note)) {
    std::ifstream lines(note);
    for (RefMove move; lines >> move.ref >> move.to && std::getline(lines, move.from);) {
      move.from.erase(0, 1);
      if (move.ref.starts_with("refs/") && !move.ref.contains("..")) moves_.push_back(move);
    }
  }

  // Git takes every lock before it moves the first ref, so a ref that is still locked was yet to move.
  void clear() const {
    const std::vector<fs::path> leftovers = lasting(suspects());
    for (const fs::path& leftover : leftovers) os::remove_tree(leftover);
    // A person may have pushed on top since.
    const auto has_landed = [&](const RefMove& move) {
      return git({"merge-base", "--is-ancestor", move.to, move.ref});
    };
    for (const RefMove& move : moves_) {
      if (std::ranges::count(leftovers, hub_ / (move.ref + ".lock")) > 0 && std::ranges::any_of(moves_, has_landed)) {
        git({"update-ref", move.ref, move.to, move.from});
      }
    }
  }

 private:
  bool git(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"--git-dir", hub_, "-c", "core.hooksPath=/dev/null"});
    return os::run(git_command(std::move(arguments))).ok();
  }

  // A person's push can stand still for long, in a hook or on a large pack. But it has a file by then, and none of
  // ours.
  bool is_ours(const fs::path& quarantine) const {
    const auto time = time_of(quarantine);
    if (time < began_ || time >= began_ + longest_start) return false;
    std::error_code gone;
    const auto is_there = [&](const RefMove& move) {
      return move.to.size() > 2 && fs::exists(quarantine / move.to.substr(0, 2) / move.to.substr(2), gone);
    };
    return std::ranges::any_of(moves_, is_there) ||
           (os::entries_of(quarantine).size() <= 1 && os::entries_of(quarantine / "pack").empty());
  }

  std::vector<fs::path> suspects() const {
    std::vector<fs::path> found;
    bool is_rivalled = false;
    for (const RefMove& move : moves_) {
      const fs::path lock = hub_ / (move.ref + ".lock");
      const std::string value = first_word_of(lock);
      if (value.empty() || value == move.to) {
        found.push_back(lock);
      } else {
        is_rivalled = true;
      }
    }
    // Git locks it along with the branch that it names.
    const bool moves_a_branch =
        std::ranges::any_of(moves_, [](const RefMove& move) { return move.ref.starts_with("refs/heads/"); });
    if (!is_rivalled && moves_a_branch) found.push_back(hub_ / "HEAD.lock");
    // A reftable has one lock for all its refs.
    found.push_back(hub_ / "reftable/tables.list.lock");
    // A push ends by starting `git gc --auto`, which would never run again.
    found.push_back(hub_ / "gc.pid.lock");
    std::erase_if(found, [&](const fs::path& lock) { return time_of(lock) < began_; });
    for (const fs::path& quarantine : quarantines_in(hub_)) {
      if (is_ours(quarantine)) found.push_back(quarantine);
    }
    return found;
  }

  static std::vector<fs::path> lasting(std::vector<fs::path> files) {
    const auto newest = fs::file_time_type::clock::now();
    for (const auto end = std::chrono::steady_clock::now() + patience;
         !files.empty() && std::chrono::steady_clock::now() < end;) {
      std::this_thread::sleep_for(10ms);
      std::erase_if(files, [&](const fs::path& file) {
        const auto time = time_of(file);
        return time > newest || time == fs::file_time_type::min();
      });
    }
    return files;
  }

  fs::path hub_;
  fs::file_time_type began_;
  std::vector<RefMove> moves_;
};

}  // namespace

std::vector<fs::path> quarantines_in(const fs::path& hub) {
  std::vector<fs::path> found = named_like(hub / "objects", "tmp_objdir-incoming-");
  std::ranges::copy(named_like(hub / "objects", "incoming-"), std::back_inserter(found));
  return found;
}

PushNote::PushNote(const fs::path& hub, const std::vector<RefMove>& moves)
    : folder_(hub / notes_folder / (std::string(note_prefix) + random_token())) {
  std::string text;
  for (const RefMove& move : moves) {
    if (move.to != move.from) text += fmt::format("{} {} {}\n", move.ref, move.to, move.from);
  }
  try {
    // Other users of the hub must be able to remove it.
    fs::create_directory(folder_, folder_.parent_path());
    fs::permissions(folder_, fs::status(folder_.parent_path()).permissions());
    lock_.emplace(folder_);
    os::write_file(folder_ / moves_file, text);
  } catch (const std::exception&) {
    close(true);
  }
}

std::vector<int> PushNote::descriptors() const {
  return lock_ ? std::vector{lock_->descriptor()} : std::vector<int>{};
}

void PushNote::close(bool has_ended) {
  if (has_ended) os::remove_tree(folder_);
  if (lock_) lock_->leave_to_children();
  lock_.reset();
}

void clear_dead_pushes(const fs::path& hub) {
  // No push takes this long, whoever's it was.
  for (const fs::path& quarantine : quarantines_in(hub)) {
    if (os::is_older_than(quarantine, 24h)) os::remove_tree(quarantine);
  }
  for (const fs::path& note : named_like(hub / notes_folder, note_prefix)) {
    // Others wait here until the refs have been moved.
    const os::FolderLock one_at_a_time(hub / notes_folder);
    // One without its moves has started no push, and may be about to be locked.
    const bool is_written = time_of(note / moves_file) != fs::file_time_type::min();
    if ((!is_written && !os::is_older_than(note, longest_start)) || os::FolderLock::is_held(note)) continue;
    if (is_written) DeadPush(hub, note / moves_file).clear();
    os::remove_tree(note);
  }
}

}  // namespace runner::git
