#include "runner/hub/hub.hpp"

#include <algorithm>
#include <ranges>
#include <sstream>

#include <fmt/core.h>

#include "runner/git/command.hpp"
#include "runner/hub/housekeeping.hpp"
#include "runner/hub/settings.hpp"
#include "runner/os/os.hpp"
#include "runner/project/project.hpp"
#include "runner/text.hpp"

namespace runner::hub {
namespace {

using namespace std::chrono_literals;

constexpr int most_fetches = 8;
constexpr int refreshes_per_opening = 128;
constexpr auto signing_limit = 20s;

}  // namespace

Hub::Hub(HubSettings settings, const std::filesystem::path& cache)
    : settings_(std::move(settings)), mirror_(settings_, cache) {
  const os::FolderLock lock(mirror_.folder());
  repository_ = std::make_unique<git::Repository>(mirror_.folder());
  forbid_waiting(settings_, mirror_.folder());
}

bool Hub::adopt(HubSettings settings) {
  if (!mirror_.stands_for(settings)) return false;
  forbid_waiting(settings, mirror_.folder());
  settings_ = std::move(settings);
  return true;
}

bool Hub::mend(const std::stop_token& stop) {
  if (!mirror_.mend()) return false;
  repository_->reopen();
  // Only for the script that it keeps in the mirror.
  HubSettings spare = settings_;
  forbid_waiting(spare, mirror_.folder());
  refresh(stop);
  mirror_.note_filled();
  return true;
}

os::Finished Hub::git(std::vector<std::string> arguments, std::chrono::seconds time_limit,
                      const std::stop_token& stop) const {
  os::Command command = hub_command(settings_, repository_->folder(), std::move(arguments));
  command.time_limit = time_limit;
  command.stop = stop;
  return os::run(command);
}

void Hub::fail(std::string_view doing, const git::Failure& failure) {
  is_rate_limited_ = failure.kind == git::Failure::Kind::rate_limit;
  if (failure.kind == git::Failure::Kind::damage) throw git::Damage(fmt::format("{}: {}", doing, failure.words));
  const std::string check = fmt::format("See whether `git fetch` and `git push` work in {} without asking anything.",
                                        settings_.clone.string());
  throw Error(fmt::format("{}: {}", doing, failure.words), failure.cure.empty() ? check : failure.cure);
}

git::Tips Hub::list(const std::stop_token& stop) {
  if (settings_.folder && !settings_.alters_listing) {
    if (auto tips = git::tips_on_disk(*settings_.folder)) return std::move(*tips);
  }
  // Version 0 sends the refs with its greeting, which saves a request. Version 2 would list them all as well.
  const os::Finished listed = git({"-c", "protocol.version=0", "ls-remote", "--symref", hub_remote, "HEAD",
                                   git::branch_ref("*"), git::hidden_ledger_ref},
                                  list_limit, stop);
  if (!listed.ok()) fail("cannot reach the hub", git::failure_of(listed));
  git::Tips tips;
  std::istringstream lines(listed.output);
  for (std::string value, name; std::getline(lines, value, '\t') && std::getline(lines, name);) {
    if (const std::string link = "ref: " + git::branch_ref(""); value.starts_with("ref: ")) {
      if (name == "HEAD" && value.starts_with(link)) tips.default_branch = value.substr(link.size());
    } else if (value.size() != 40) {
      throw project::sha256_hub();
    } else {
      tips.set(name, value);
    }
  }
  return tips;
}

// Goes by refs, since a fetch that was cut off can leave a commit without its files.
bool Hub::is_mirrored(const git::Tips& tips) const {
  const auto has = [&](const std::string& ref, const git::Id& commit) {
    return commit.empty() || repository_->ref(ref) == commit || repository_->is_behind(commit, repository_->ref(ref));
  };
  return has(tips.ledger_ref, tips.ledger_head) && std::ranges::all_of(tips.branches, [&](const auto& tip) {
           return has(git::branch_ref(tip.first), tip.second);
         });
}

void Hub::refresh(const std::stop_token& stop) {
  if (mirror_.has_shrunk()) throw git::Damage(fmt::format("a pack in {} is cut short", mirror_.folder().string()));
  if (settings_.folder) git::clear_dead_pushes(*settings_.folder);
  git::Tips tips = list(stop);
  for (int fetches = 0; !settings_.folder && !is_mirrored(tips); ++fetches) {
    if (fetches > 0) tips = list(stop);
    const os::FolderLock lock(repository_->folder());
    const os::Finished fetched = git({"fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", hub_remote,
                                      "+refs/heads/*:refs/heads/*", "+refs/runner/*:refs/runner/*"},
                                     transfer_limit, stop);
    if (!fetched.ok()) fail("cannot reach the hub", git::failure_of(fetched));
    if (fetches == most_fetches) throw git::Damage("cannot read the hub: no fetch brought the commits that it lists");
  }
  // libgit2 keeps what it has read, and holds packs open after their deletion.
  if (mirror_.has_other_packs() || ++refreshes_ % refreshes_per_opening == 0) repository_->reopen();
  // Anew each time, since packs that are open outlast their deletion.
  if (settings_.folder) repository_->borrow_from(*settings_.folder / "objects");
  tips.default_branch = default_branch_of(settings_, tips);
  tips_ = std::move(tips);
  read_ledger_head();
}

git::Id Hub::write_save(const git::NewCommit& save) {
  git::Id plain = repository_->write_commit(save);
  if (!settings_.signs) return plain;
  os::Command command =
      hub_command(settings_, repository_->folder(),
                  {"-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--gpg-sign", "-p", save.base, plain + "^{tree}"});
  command.input = repository_->facts(plain).message;
  command.time_limit = signing_limit;
  command.environment.insert({{"GIT_AUTHOR_NAME", save.author.name},
                              {"GIT_AUTHOR_EMAIL", save.author.email},
                              {"GIT_COMMITTER_NAME", save.committer.name},
                              {"GIT_COMMITTER_EMAIL", save.committer.email}});
  // GnuPG's agent would ask for a passphrase on any of these.
  for (const char* name : {"GPG_TTY", "DISPLAY", "WAYLAND_DISPLAY"}) command.environment[name] = std::nullopt;
  const os::Finished signing = os::run(command);
  if (signing.ok()) return first_line(signing.output);
  throw Error(
      fmt::format("cannot sign the save, as `commit.gpgSign` asks; a key with a passphrase must be unlocked in "
                  "gpg-agent or ssh-agent: {}",
                  git::failure_of(signing).words));
}

void Hub::try_fetch(const git::Id& commit) {
  if (settings_.folder) return;
  const os::FolderLock lock(repository_->folder());
  git({"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", hub_remote, commit}, transfer_limit);
}

void Hub::purge() {
  const os::FolderLock against_packing = lock_packs(repository_->folder());
  const os::FolderLock lock(repository_->folder());
  const os::Finished collected =
      git({"-c", "gc.reflogExpire=now", "-c", "gc.reflogExpireUnreachable=now", "gc", "--quiet", "--prune=now"},
          transfer_limit);
  if (!collected.ok())
    throw Error(fmt::format("cannot clean {}: {}", repository_->folder().string(), git::words_of(collected)));
}

}  // namespace runner::hub
