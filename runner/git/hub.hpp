#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "runner/git/hub_settings.hpp"
#include "runner/git/repository.hpp"
#include "runner/git/tips.hpp"
#include "runner/os/error.hpp"
#include "runner/os/process.hpp"

namespace runner::git {

// The hub was reached, and would not take a push.
class Refusal : public Error {
 public:
  using Error::Error;
};

struct HubUpdate {
  Id ledger;
  std::string branch;  // If named, the push holds only while this branch is where it was last seen.
  Id save;             // Where that branch moves; none leaves it.
};

// The project's remote, through a bare repository of our own: the clone's refs and hooks are never involved.
class Hub {
 public:
  Hub(HubSettings settings, const std::filesystem::path& mirror);

  Repository& repository() { return *repository_; }
  const HubSettings& settings() const { return settings_; }
  // As of the last `refresh` or `push`. Every commit named is in `repository()`.
  const Tips& tips() const { return tips_; }

  void refresh(const std::stop_token& stop = {});
  // Moves both refs or neither. False, with fresh tips, when someone else moved one first. Throws Refusal or Error.
  bool push(const HubUpdate& update);
  // Fetches a commit that is on no branch, if the hub has it and gives it.
  void try_fetch(const Id& commit);
  // Drops our copies of objects that the hub has long had.
  void tidy();

 private:
  os::Finished git(std::vector<std::string> arguments, std::chrono::seconds time_limit,
                   const std::stop_token& stop = {}) const;
  [[noreturn]] void fail(const os::Finished& finished) const;
  Tips list(const std::stop_token& stop) const;
  bool is_mirrored(const Tips& tips) const;

  HubSettings settings_;
  std::unique_ptr<Repository> repository_;
  Tips tips_;
};

}  // namespace runner::git
