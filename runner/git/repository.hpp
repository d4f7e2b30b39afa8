// The objects and refs of a bare repository, through libgit2.
#pragma once
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "actions/path.hpp"
#include "runner/error.hpp"

struct git_odb;
struct git_repository;

namespace runner::git {

using actions::ProjectPath;

// An object's name in hexadecimal. Empty stands for "none".
using Id = std::string;

enum class Mode : std::uint32_t { absent = 0, file = 0100644, executable = 0100755, link = 0120000, folder = 0040000 };

// What a commit holds at one path.
struct Entry {
  Id id;
  Mode mode = Mode::absent;

  bool is_file() const { return mode != Mode::absent && mode != Mode::folder; }
  bool operator==(const Entry&) const = default;
};

// A file whose content differs between two commits. Either side may be absent; neither is a folder.
struct Change {
  ProjectPath path;
  Entry before;
  Entry after;
};

// An absent entry removes the path.
struct Edit {
  ProjectPath path;
  Entry entry;
};

struct Person {
  std::string name;
  std::string email;
};

inline constexpr const char* hidden_ledger_ref = "refs/runner/ledger";
// Where it exists, this is the ledger, and no branch of the project.
inline constexpr const char* ledger_branch = "runner-ledger";
// The author of every commit of the ledger, and of every save of a run.
inline constexpr const char* runner_email = "runner@runner.invalid";
inline constexpr std::string_view heads_prefix = "refs/heads/";

inline std::string branch_ref(std::string_view branch) {
  return std::string(heads_prefix).append(branch);
}

// Where the hub's refs stood at one moment.
struct Tips {
  std::map<std::string, Id> branches;
  std::string default_branch;
  Id ledger;
  std::string ledger_ref = hidden_ledger_ref;
  Id ledger_head;  // What that ref holds: `ledger`, or a pending save.

  // None for a branch that does not exist.
  Id of(const std::string& branch) const {
    const auto found = branches.find(branch);
    return found != branches.end() ? found->second : Id{};
  }

  Id at(const std::string& ref) const {
    if (ref == ledger_ref) return ledger_head;
    return ref.starts_with(heads_prefix) ? of(ref.substr(heads_prefix.size())) : Id{};
  }

  void set(const std::string& ref, const Id& commit) {
    if (ref == branch_ref(ledger_branch)) ledger_ref = ref;
    if (ref == ledger_ref) {
      ledger_head = commit;
    } else if (ref.starts_with(heads_prefix)) {
      branches[ref.substr(heads_prefix.size())] = commit;
    }
  }
};

// A repository's files are not as they were written.
class Damage : public Error {
 public:
  using Error::Error;
};

struct CommitFacts {
  std::vector<Id> parents;
  Person author;
  std::int64_t time = 0;  // The committer's, in Unix seconds.
  std::string message;
};

struct NewCommit {
  Id base;  // The commit whose files are edited; none starts from nothing.
  std::vector<Edit> edits;
  std::vector<Id> parents;
  std::string message;
  Person author;
  Person committer;
};

// Whether a walk should enter a folder, given its path.
using FolderFilter = std::function<bool(std::string_view)>;

// The objects of one of our own bare repositories. Use each instance from one thread.
// An empty commit id reads as a commit without files. Submodules read as absent.
class Repository {
 public:
  // Creates the repository if it is missing.
  explicit Repository(const std::filesystem::path& folder);
  Repository(const Repository&) = delete;
  Repository& operator=(const Repository&) = delete;
  ~Repository();

  const std::filesystem::path& folder() const { return folder_; }
  // Forgets all that it has read.
  void reopen();

  // From now on, a commit counts as present only while the object folder `objects` has it. Our own copy of a commit
  // that the lender has pruned would lack its parents and files.
  void borrow_from(const std::filesystem::path& objects);

  bool has_object(const Id& id) const;
  bool has_commit(const Id& commit) const;
  CommitFacts facts(const Id& commit) const;
  // True also when the two are the same; false when either is missing.
  bool is_behind(const Id& ancestor, const Id& commit) const;
  Id merge_base(const Id& one, const Id& other) const;
  // The newest commit that `one` shares with any of `others`, in one walk.
  Id nearest_fork(const Id& one, const std::vector<Id>& others) const;
  // The commits behind `tip` but not behind `base`, children first.
  std::vector<Id> commits_between(const Id& base, const Id& tip) const;

  Entry entry(const Id& commit, std::string_view path) const;
  // The names in one folder that start with `prefix`, in order.
  std::vector<std::string> names(const Id& commit, std::string_view folder, std::string_view prefix = {}) const;
  // A change of mode alone is none.
  std::vector<Change> changes(const Id& from, const Id& to, const FolderFilter& enter) const;
  std::string blob(const Id& id) const;
  std::size_t blob_size(const Id& id) const;
  // What `.gitattributes` at `commit` says: "true", "false", a value, or nothing.
  std::optional<std::string> attribute(const Id& commit, const ProjectPath& path, const char* name) const;

  Id write_blob(std::string_view bytes);
  Id write_commit(const NewCommit& commit);

  Id ref(const std::string& name) const;
  void set_ref(const std::string& name, const Id& commit);

 private:
  std::filesystem::path folder_;
  git_repository* handle_ = nullptr;
  git_odb* lender_ = nullptr;
  mutable std::map<std::pair<Id, Id>, bool> ancestry_;
};

// The files of one commit, found as makers' own disks find them: in any letter case.
class Files {
 public:
  Files(const Repository& repository, Id commit) : repository_(repository), commit_(std::move(commit)) {}

  Entry at(const ProjectPath& path) const { return repository_.entry(commit_, path); }
  // With the commit's own letter case, as far as it has the path.
  ProjectPath spelled(const ProjectPath& path) const;
  // Those in the prefix's own folder.
  std::vector<ProjectPath> starting_with(const std::string& prefix) const;

 private:
  const Repository& repository_;
  Id commit_;
  mutable std::map<ProjectPath, std::map<std::string, std::string>> by_lower_case_;  // For each folder.
};

// Takes some milliseconds, so a program may call it early on another thread. Everything here calls it.
void start_libgit2();

// Reads a hub on this disk, which spares `git ls-remote` its three processes. Absent where Git might say otherwise.
std::optional<Tips> tips_on_disk(const std::filesystem::path& folder);

// The hunks of a unified diff, without the lines that name the files. Any bytes count as text.
std::string line_diff(std::string_view before, std::string_view after);

// Calls `work(repository, item)` on all cores, since inflating and compressing files is most of what a run of many
// costs beside its steps. Each thread has its own handle on the repository.
void in_parallel(Repository& repository, const auto& items, const auto& work) {
  constexpr std::size_t items_for_a_thread = 4;
  std::atomic<std::size_t> next = 0;
  const auto take_items = [&](Repository& own) {
    for (std::size_t i = next++; i < items.size(); i = next++) work(own, items[i]);
  };
  const auto threads = std::min<std::size_t>(std::thread::hardware_concurrency(), items.size() / items_for_a_thread);
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) {
    helpers.push_back(std::async(std::launch::async, [&] {
      Repository own(repository.folder());
      take_items(own);
    }));
  }
  take_items(repository);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace runner::git
