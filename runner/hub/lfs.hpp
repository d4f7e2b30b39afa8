#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "runner/error.hpp"
#include "runner/git/lfs_pointer.hpp"
#include "runner/git/repository.hpp"
#include "runner/hub/settings.hpp"

namespace runner::hub {

// A transfer failed because it was stopped or the whole hub was away, which says nothing about the files.
class Outage : public Error {
 public:
  using Error::Error;
};

// Whether the commit's `.gitattributes` assigns the path to Git LFS. For a file that is a pointer, it may do so in
// another letter case, as Git has it on a disk that ignores case.
bool is_in_lfs(const git::Repository& repository, const git::Id& commit, const git::ProjectPath& path);

// One run's dealings with the hub's LFS server. It does nothing until it is used.
class Lfs {
 public:
  using Files = std::map<git::ProjectPath, git::LfsPointer>;  // By path.

  struct Place {
    git::Id commit;
    std::string branch;
    git::Id default_tip;  // Of the hub's default branch.
  };

  // `mirror` has the commits. `folder` is new, and the caller removes it.
  Lfs(HubSettings hub, const git::Repository& mirror, Place place, std::filesystem::path folder, std::stop_token stop);

  Lfs(const Lfs&) = delete;
  Lfs& operator=(const Lfs&) = delete;
  // Holds the store to its limits of size and age.
  ~Lfs();

  // Brings in what the store lacks. Returns, by path, a sentence for each file that could not be had.
  // Throws Outage, or Error without git-lfs.
  std::map<git::ProjectPath, std::string> download(const Files& files);
  // Throws Error for bytes that are not those the pointer names.
  std::string read(const git::ProjectPath& path, const git::LfsPointer& pointer) const;

  // If this input is in LFS only where letter case is ignored, it is ignored for the outputs too.
  void learn_from(const git::ProjectPath& input);
  // Whether an output belongs in LFS. Any thread may call this, with its own instance of the mirror.
  bool takes(const git::Repository& mirror, const git::ProjectPath& path) const;
  // The blob for a step's version of a file: a pointer, or the commit's own blob if that stands for the same bytes.
  // Any thread may call this, with its own instance of the mirror.
  git::Id store(git::Repository& mirror, const git::ProjectPath& path, std::string_view bytes) const;
  // Those of the outputs on which another user holds a lock, each with that user. Throws Outage, or Error where
  // `git push` would stop for want of an answer.
  std::map<git::ProjectPath, std::string> locked_by_others(const std::vector<git::Edit>& outputs);
  // Sends those of the outputs that are in LFS. Throws Outage or Error unless the hub now has them all.
  void upload(const std::vector<git::Edit>& outputs);

 private:
  void send(const Files& files);
  std::filesystem::path object(const git::LfsPointer& pointer) const;
  bool has(const git::LfsPointer& pointer) const;
  std::string servers_in(const git::Entry& lfsconfig) const;
  git::Entry trusted_lfsconfig() const;
  void open(const git::ProjectPath& path);
  git::Id prepare(const Files& files);
  os::Finished run(std::vector<std::string> arguments, const HubSettings::Config& more = {},
                   std::string input = {}) const;
  void require_hub() const;

  HubSettings hub_;
  const git::Repository& mirror_;
  git::Id commit_;
  std::string branch_;
  git::Id default_tip_;
  std::filesystem::path folder_;
  std::filesystem::path store_;
  std::stop_token stop_;
  std::optional<git::Entry> lfsconfig_;  // Absent until `open`.
  bool ignores_case_ = false;
};

}  // namespace runner::hub
