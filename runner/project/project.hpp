// A person's clone, and the questions that the `git` program answers about it.
#pragma once
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/path.hpp"
#include "runner/error.hpp"
#include "runner/os/os.hpp"

// Questions that Git answers about a person's clone.
// Git 3 names the objects of a new repository by SHA-256, and libgit2 reads only SHA-1.

namespace runner::project {

using actions::ProjectPath;

// A clone's Git settings at one moment. Keys are spelt as Git lists them: in lower case, but for a middle part.
class Config {
 public:
  struct Entry {
    std::string scope;
    std::string key;
    std::string value;
  };

  // From `git config --null --list --show-scope`.
  explicit Config(const std::string& listing);

  const std::vector<Entry>& entries() const { return entries_; }
  // The last value, which is the one that counts.
  std::optional<std::string> get(std::string_view key) const;
  // Each once.
  std::vector<std::string> remotes() const;

 private:
  std::vector<Entry> entries_;
};

// Every value of `remote.REMOTE.KEY`, for "url" or "pushurl". Git fetches from the first, and pushes to each.
std::vector<std::string> urls_of(const Config& config, std::string_view remote, std::string_view key);

// What `url.BASE.RULE` makes of `url`, for "insteadof" or "pushinsteadof". Absent where none applies.
std::optional<std::string> rewritten(const Config& config, const std::string& url, std::string_view rule);

class NoProject : public Error {
 public:
  using Error::Error;
};

// A person's clone, with its working folder.
class Project {
 public:
  // The project that holds `folder` (empty: the current folder). Throws NoProject where there is none.
  static Project around(const std::filesystem::path& folder);

  // Absolute, with links resolved.
  const std::filesystem::path& root() const { return root_; }

  // Runs Git in the root.
  os::Finished try_git(std::vector<std::string> arguments, std::string input = {}) const;
  // Git's output, without a final line end. Throws Error with Git's words.
  std::string git(std::vector<std::string> arguments, std::string input = {}) const;
  // The same, but absent where Git fails: for questions that it answers by its exit status.
  std::optional<std::string> ask_git(std::vector<std::string> arguments) const;

  // The one with this working folder's HEAD, and the one that all worktrees share. Usually both are `.git`.
  std::filesystem::path git_folder() const;
  std::filesystem::path common_git_folder() const;
  // Read anew at each call, by one process.
  Config config() const;

  // Absent on a detached HEAD.
  std::optional<std::string> branch() const;
  // The name of the hub's remote: the branch's own, else "origin", else the only one. "origin" where there is none.
  std::string remote(const Config& config) const;
  std::string remote() const { return remote(config()); }
  // The one that `git fetch` uses, with a relative path made absolute. Throws Error when the project has no hub.
  std::string hub_url(const Config& config) const;
  std::string hub_url() const { return hub_url(config()); }

  // A FILE argument as a path from the root. It is relative to the current folder when that is inside the project, or
  // when it leads into the project from there; else to the root. Throws UsageError for a file outside the project.
  ProjectPath path_of(std::string_view argument) const;

 private:
  explicit Project(std::filesystem::path root) : root_(std::move(root)) {}

  std::filesystem::path root_;
};

// The current branch. Throws Error on a detached HEAD, or while Git is in the middle of a merge or the like.
std::string settled_branch(const Project& project);

// The commit that `revision` names. HEAD names none before the first save.
std::optional<std::string> commit_of(const Project& project, const std::string& revision);
bool is_ancestor(const Project& project, const std::string& older, const std::string& newer);

// `arguments`, after a name and address made from the login where Git has none.
std::vector<std::string> with_identity(const Project& project, const Config& config,
                                       const std::vector<std::string>& arguments);

// The value of a Git attribute for a path: "unspecified", "set", "unset" or its text.
std::string attribute_of(const Project& project, const ProjectPath& path, const std::string& attribute);

// The fields of Git's `-z` output.
std::vector<std::string> fields_of(std::string_view output);
// The reverse, for its input.
std::string as_fields(const auto& fields) {
  std::string text;
  for (const std::string_view field : fields) text.append(field) += '\0';
  return text;
}

// Git 3 names the objects of a new repository by SHA-256, and libgit2 reads only SHA-1. This is for `git init`.
inline constexpr const char* readable_format = "--object-format=sha1";

// Throws Error, with the commands that convert it, for a project that uses SHA-256.
void require_sha1(const Project& project, const Config& config);

// For a hub that does.
Error sha256_hub();

// Throws one of the two where Git failed because the project and its hub differ in this.
void refuse_other_hash(const Project& project, const os::Finished& transfer);

struct ReflogEntry {
  std::string_view ref;
  std::string_view commit;  // Where the ref went.
  std::int64_t time = 0;    // In Unix seconds.
  std::string_view message;
};

// Whether an entry with this message moved its ref to a commit that the clone had just made.
bool tells_of_new_commit(std::string_view message);

// Visits every entry of every reflog of the clone, each ref's newest first.
void read_reflogs(const Project& project, const std::function<void(const ReflogEntry&)>& visit);

}  // namespace runner::project
