#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runner/git/objects.hpp"
#include "runner/os/error.hpp"

struct git_odb;
struct git_repository;

namespace runner::git {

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

  Entry entry(const Id& commit, const std::string& path) const;
  // The names in one folder.
  std::vector<std::string> names(const Id& commit, const std::string& folder) const;
  // A change of mode alone is none.
  std::vector<Change> changes(const Id& from, const Id& to, const FolderFilter& enter) const;
  std::string blob(const Id& id) const;
  std::size_t blob_size(const Id& id) const;
  // What `.gitattributes` at `commit` says: "true", "false", a value, or nothing.
  std::optional<std::string> attribute(const Id& commit, const std::string& path, const char* name) const;

  Id write_blob(std::string_view bytes);
  Id write_commit(const NewCommit& commit);

  Id ref(const std::string& name) const;
  void set_ref(const std::string& name, const Id& commit);

 private:
  std::filesystem::path folder_;
  git_repository* handle_ = nullptr;
  git_odb* lender_ = nullptr;
};

}  // namespace runner::git
