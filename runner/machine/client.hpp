#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runner/hub/hub.hpp"
#include "runner/ledger/ledger.hpp"
#include "runner/os/os.hpp"
#include "runner/project/project.hpp"
#include "runner/scheduling/plan.hpp"

namespace runner::machine {

// This computer, as the machine of one clone.
struct Identity {
  std::string id;  // Random, and the same under every name.
  std::string name;

  // Its place among the ledger's machines.
  std::string key() const { return id + ' ' + name; }
  static std::string id_in(const std::string& key) { return key.substr(0, key.find(' ')); }
};

// Reads the settings file, creating it if need be. A `name` replaces the stored one, which starts as the host name.
// A damaged file is restored from `copy`, which is kept up for that, or else begun anew.
Identity load_identity(const std::filesystem::path& file, const std::filesystem::path& copy, const std::string& name);

// What an edit of the ledger asks to have pushed.
struct Proposal {
  std::string message;
  std::string branch;  // The branch whose tip the edit rests on, if any.
  git::Id save;
  bool purges = false;  // The ledger's history must go.
};

// One project on this computer: the clone, its hub, and the files that we keep for it outside both.
class Client {
 public:
  // A `name` renames the machine.
  explicit Client(project::Project project, const std::string& name = {});

  const project::Project& project() const { return project_; }
  const Identity& identity() const { return identity_; }
  hub::Hub& hub() { return hub_; }
  git::Person author() const;
  // Can be deleted at any time that no machine is on.
  const std::filesystem::path& cache() const { return cache_; }
  // The machine counts as switched on for as long as any process keeps such a lock.
  os::FolderLock switch_on() const { return os::FolderLock(switch_folder(cache_), os::FolderLock::Sharing::shared); }
  bool is_switched_on() const { return os::FolderLock::is_held(switch_folder(cache_)); }
  // Removes the caches of other clones, and the mirrors of former hubs, that have long been out of use.
  void drop_unused_caches();

  // Takes up any change in the clone's Git settings. False if they name another hub: all but `change_hub` then goes on
  // with the old one. Throws Error if they name none.
  bool follow_settings();
  // Nothing is known of the new hub until `refresh`.
  void change_hub();

  // Looks at the hub, and at which branch the clone is on unless `own_branch` says.
  void refresh(const std::stop_token& stop = {}, const std::optional<std::string>& own_branch = {});
  // As of the last look or push.
  ledger::Ledger ledger();
  scheduling::Snapshot snapshot(const ledger::Ledger& ledger);
  // Knows the clone's reflogs as they are when it is first asked.
  scheduling::IsMaker maker_test();

  // Calls `work`, and once more if it met damage in the mirror that could be mended.
  auto mending(const auto& work) {
    try {
      return work();
    } catch (const git::Damage&) {
      if (!hub_.mend()) throw;
    }
    return work();
  }

  // Calls `edit` on the newest ledger and pushes the result, again after each lost race. False if it proposes nothing.
  using Edit = std::function<std::optional<Proposal>(const scheduling::Snapshot&, ledger::Ledger&)>;
  bool update(const Edit& edit);
  // A further edit that every push takes along.
  void set_rider(std::function<void(ledger::Ledger&)> rider) { rider_ = std::move(rider); }

 private:
  static std::filesystem::path switch_folder(const std::filesystem::path& cache) { return cache / "on"; }

  bool push_edit(const Edit& edit);

  project::Project project_;
  std::filesystem::path cache_;
  Identity identity_;
  project::Config config_;  // As `hub_` has it.
  hub::Hub hub_;
  std::string own_branch_;
  std::function<void(ledger::Ledger&)> rider_;
};

}  // namespace runner::machine
