#include "runner/machine/client.hpp"

#include <algorithm>
#include <iterator>
#include <memory>
#include <tuple>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "actions/action.hpp"
#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::machine {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int settings_version = 1;

// Null where the file is missing or damaged.
Json settings_in(const fs::path& file) {
  if (!fs::is_regular_file(file)) return {};
  Json settings = Json::parse(os::read_file(file), nullptr, false);
  if (!settings.is_object()) return {};
  const Json version = settings.value("version", Json());
  if (version.is_number_integer() && version > settings_version) {
    throw Error(fmt::format("the machine's settings in {} have format {}, and this runner knows {}", file.string(),
                            version.dump(), settings_version),
                "Install the newest runner on this machine.");
  }
  const Json id = settings.value("id", Json());
  const bool has_id = id.is_string() && is_token(id.get<std::string>());
  return has_id && settings.value("name", Json("")).is_string() ? settings : Json();
}

void check_name(const std::string& name) {
  if (std::ranges::count(actions::places_to_run, name) > 0) {
    throw UsageError(fmt::format("a machine cannot be named {}, which has a meaning of its own in `runs-on`", name));
  }
  if (name.starts_with(' ') || name.ends_with(' '))
    throw UsageError("a machine's name cannot begin or end with a blank");
  if (std::ranges::any_of(name, [](unsigned char byte) { return byte < ' ' || byte == '<' || byte == '>'; })) {
    throw UsageError("a machine's name cannot hold <, > or control characters");
  }
}

constexpr auto longest_rest = std::chrono::days(30);

std::string key_of(const project::Project& project) {
  return fmt::format("{:.64}-{:016x}", project.root().filename().string(), stable_hash(project.root().native()));
}

}  // namespace

Identity load_identity(const fs::path& file, const fs::path& copy, const std::string& name) {
  check_name(name);
  const os::FolderLock lock(file.parent_path());
  const Json stored = settings_in(file);
  const Json copied = settings_in(copy);
  // The copy never stands in for a missing file: CI jobs that share a cache must not share an id.
  const bool is_damaged = stored.is_null() && fs::exists(file);
  Json settings = is_damaged ? copied : stored;
  if (settings.is_null()) settings = {{"version", settings_version}, {"id", random_token()}};
  if (!name.empty()) settings["name"] = name;
  const Identity identity{settings.at("id"), settings.value("name", os::host_name())};

  if (is_damaged) {
    fmt::print(stderr, "warning: {} was damaged and is made anew; this machine's name is {}\n", file.string(),
               identity.name);
  }
  if (settings != stored) os::write_file(file, settings.dump(2) + '\n');
  if (settings != copied) os::write_file(copy, settings.dump(2) + '\n');
  return identity;
}

Client::Client(project::Project project, const std::string& name)
    : project_(std::move(project)),
      cache_(os::cache_folder() / "projects" / key_of(project_)),
      identity_(
          load_identity(os::state_folder() / "machines" / (key_of(project_) + ".json"), cache_ / "machine.json", name)),
      config_(project_.config()),
      hub_(hub::hub_settings_of(project_, config_), cache_) {
  os::touch(cache_);
}

void Client::drop_unused_caches() {
  std::vector<std::filesystem::path> caches = os::entries_of(cache_.parent_path());
  std::erase_if(caches, [](const auto& cache) { return os::FolderLock::is_held(switch_folder(cache)); });
  std::ranges::copy(os::entries_of(os::cache_folder() / "tries"), std::back_inserter(caches));
  std::ranges::copy_if(os::entries_of(cache_), std::back_inserter(caches), [&](const auto& entry) {
    return entry.extension() == ".git" && entry != hub_.repository().folder();
  });
  for (const std::filesystem::path& cache : caches) {
    if (os::is_older_than(cache, longest_rest)) os::remove_tree(cache);
  }
}

git::Person Client::author() const {
  return {fmt::format("runner on {}", identity_.name), git::runner_email};
}

bool Client::follow_settings() {
  project::Config config = project_.config();
  const auto fields = [](const project::Config::Entry& entry) { return std::tie(entry.key, entry.value); };
  // Each branch can have a remote of its own. A rebase, which is on none, is no reason to change.
  if (std::ranges::equal(config.entries(), config_.entries(), {}, fields, fields) &&
      (project_.remote(config) == hub_.settings().remote || !project_.branch())) {
    return true;
  }
  if (!hub_.adopt(hub::hub_settings_of(project_, config))) return false;
  config_ = std::move(config);
  return true;
}

void Client::change_hub() {
  project::Config config = project_.config();
  hub_ = hub::Hub(hub::hub_settings_of(project_, config), cache_);
  config_ = std::move(config);
}

void Client::refresh(const std::stop_token& stop, const std::optional<std::string>& own_branch) {
  try {
    hub_.refresh(stop);
  } catch (const git::Damage&) {
    if (!hub_.mend(stop)) throw;
  }
  own_branch_ = own_branch ? *own_branch : project_.branch().value_or("");
}

ledger::Ledger Client::ledger() {
  return {hub_.repository(), hub_.tips().ledger};
}

scheduling::Snapshot Client::snapshot(const ledger::Ledger& ledger) {
  return {hub_.repository(), hub_.tips(), ledger, own_branch_};
}

bool Client::update(const Edit& edit) {
  return mending([&] { return push_edit(edit); });
}

bool Client::push_edit(const Edit& edit) {
  for (;;) {
    ledger::Ledger newest = ledger();
    const std::optional<Proposal> proposal = edit(snapshot(newest), newest);
    if (!proposal) return false;
    if (rider_) rider_(newest);
    newest.prune(hub_.tips());
    if (hub_.push({newest.write(proposal->message, author()), proposal->branch, proposal->save, proposal->purges}))
      return true;
  }
}

}  // namespace runner::machine
