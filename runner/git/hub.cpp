#include "runner/git/hub.hpp"

#include <algorithm>
#include <ranges>
#include <sstream>
#include <thread>

#include <fmt/core.h>

#include "runner/git/command.hpp"
#include "runner/os/files.hpp"
#include "runner/os/lock.hpp"

namespace runner::git {
namespace {

using namespace std::chrono_literals;

constexpr const char* kLedgerRef = "refs/runner/ledger";
constexpr std::string_view kHeads = "refs/heads/";
constexpr const char* kPushCure =
    "A machine needs a hub that takes its atomic pushes to the branch and to refs/runner/ledger without asking for a "
    "password.";
constexpr auto kListLimit = 60s;
constexpr auto kTransferLimit = 3600s;
// A ref that another push has locked reads like a refusal, until that push is through.
constexpr int kRefusalsBelieved = 4;

std::string branch_ref(std::string_view branch) {
  return fmt::format("{}{}", kHeads, branch);
}

// Reads `git ls-remote --symref`.
Tips parse_tips(const std::string& listing) {
  Tips tips;
  std::istringstream lines(listing);
  for (std::string value, name; std::getline(lines, value, '\t') && std::getline(lines, name);) {
    const std::string head_prefix = "ref: " + branch_ref("");
    if (value.starts_with("ref: ")) {
      if (name == "HEAD" && value.starts_with(head_prefix)) tips.default_branch = value.substr(head_prefix.size());
    } else if (value.size() != 40) {
      throw Error("the hub names its objects by SHA-256, which runner cannot read",
                  "Use a repository made with `git init --object-format=sha1`.");
    } else if (name == kLedgerRef) {
      tips.ledger = value;
    } else if (name.starts_with(kHeads)) {
      tips.branches[name.substr(kHeads.size())] = value;
    }
  }
  // `git init --bare` may have pointed HEAD at a branch that nobody ever pushes.
  for (const char* usual : {"main", "master"}) {
    if (tips.of(tips.default_branch).empty()) tips.default_branch = usual;
  }
  if (tips.of(tips.default_branch).empty() && !tips.branches.empty())
    tips.default_branch = tips.branches.begin()->first;
  return tips;
}

// The lines of `git push --porcelain` for refs that the hub itself turned down.
std::string rejections_in(const std::string& report) {
  std::string words;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    const auto verdict = line.find("\t[remote rejected] ");
    if (!line.starts_with("!\t") || verdict == std::string::npos) continue;
    const auto name = line.find(':') + 1;
    words += fmt::format(" {} {}", line.substr(name, verdict - name), line.substr(line.find('(', verdict)));
  }
  return words;
}

// Git pads the hub's lines with spaces, and ends with one of its own that adds nothing.
std::string reasons_in(const os::Finished& pushed) {
  std::string reasons;
  std::istringstream lines(words_of(pushed));
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(' ') + 1);
    if (line == "remote:" || line.starts_with("error: failed to push some refs")) continue;
    reasons += '\n' + (line.starts_with("remote: ") ? line.substr(line.find(' ') + 1) : line);
  }
  return reasons;
}

}  // namespace

Hub::Hub(HubSettings settings, const std::filesystem::path& mirror) : settings_(std::move(settings)) {
  const os::FolderLock lock(mirror);
  // A hub on this disk lends its objects, so that nothing is ever fetched or stored twice.
  if (settings_.folder) os::write_file(mirror / "objects/info/alternates", (*settings_.folder / "objects\n").string());
  repository_ = std::make_unique<Repository>(mirror);
}

os::Finished Hub::git(std::vector<std::string> arguments, std::chrono::seconds time_limit,
                      const std::stop_token& stop) const {
  os::Command command = hub_command(settings_, repository_->folder(), std::move(arguments));
  command.time_limit = time_limit;
  command.stop = stop;
  return os::run(command);
}

void Hub::fail(const os::Finished& finished) const {
  throw Error(
      fmt::format("cannot reach the hub: {}", finished.timed_out ? "it did not answer in time" : words_of(finished)),
      fmt::format("See whether `git fetch` works in {} without asking for a password.", settings_.clone.string()));
}

Tips Hub::list(const std::stop_token& stop) const {
  const os::Finished listed =
      git({"ls-remote", "--symref", kHubRemote, "HEAD", branch_ref("*"), kLedgerRef}, kListLimit, stop);
  if (!listed.ok()) fail(listed);
  return parse_tips(listed.output);
}

// Goes by refs, since a fetch that was cut off can leave a commit without its files.
bool Hub::is_mirrored(const Tips& tips) const {
  const auto has = [&](const std::string& ref, const Id& commit) {
    return commit.empty() || repository_->ref(ref) == commit || repository_->is_behind(commit, repository_->ref(ref));
  };
  return has(kLedgerRef, tips.ledger) &&
         std::ranges::all_of(tips.branches, [&](const auto& tip) { return has(branch_ref(tip.first), tip.second); });
}

void Hub::refresh(const std::stop_token& stop) {
  Tips tips = list(stop);
  for (int fetches = 0; !settings_.folder && !is_mirrored(tips); ++fetches) {
    if (fetches > 0) tips = list(stop);
    const os::FolderLock lock(repository_->folder());
    const os::Finished fetched = git({"fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", kHubRemote,
                                      "+refs/heads/*:refs/heads/*", "+refs/runner/*:refs/runner/*"},
                                     kTransferLimit, stop);
    if (!fetched.ok() || fetches == kRefusalsBelieved) fail(fetched);
  }
  // Anew each time, since packs that are open outlast their deletion.
  if (settings_.folder) repository_->borrow_from(*settings_.folder / "objects");
  tips_ = std::move(tips);
}

bool Hub::push(const HubUpdate& update) {
  const Id old_ledger = tips_.ledger;
  const Id old_tip = tips_.of(update.branch);
  std::vector<std::string> arguments{
      "push", "--porcelain", "--atomic", "--no-follow-tags", "--recurse-submodules=no", kHubRemote};
  const auto move = [&](const std::string& ref, const Id& from, const Id& to) {
    arguments.insert(arguments.begin() + 1, fmt::format("--force-with-lease={}:{}", ref, from));
    arguments.push_back(fmt::format("{}:{}", to, ref));
  };
  move(kLedgerRef, old_ledger, update.ledger);
  // Git sends nothing for a ref that stays, but checks its lease: a listing can catch the hub between two refs.
  if (!old_tip.empty()) move(branch_ref(update.branch), old_tip, update.save.empty() ? old_tip : update.save);

  for (int attempt = 1;; ++attempt) {
    const os::Finished pushed = git(arguments, kTransferLimit);
    if (pushed.ok()) break;
    refresh();
    if (tips_.ledger == update.ledger) return true;
    if (tips_.ledger != old_ledger || tips_.of(update.branch) != old_tip) return false;
    if (attempt < kRefusalsBelieved) {
      std::this_thread::sleep_for(20ms * attempt * attempt);
    } else if (const std::string rejections = rejections_in(pushed.output); !rejections.empty()) {
      throw Refusal(fmt::format("the hub refused a push:{}{}", rejections, reasons_in(pushed)), kPushCure);
    } else {
      // The hub answers other calls, so this is no outage: a proxy may limit a push's size, for one.
      throw Refusal("cannot push to the hub:" + (pushed.timed_out ? " it did not answer in time" : reasons_in(pushed)),
                    kPushCure);
    }
  }

  tips_.ledger = update.ledger;
  if (!update.save.empty()) tips_.branches[update.branch] = update.save;
  if (!settings_.folder) {
    const os::FolderLock lock(repository_->folder());
    repository_->set_ref(kLedgerRef, update.ledger);
    if (!update.save.empty()) repository_->set_ref(branch_ref(update.branch), update.save);
  }
  return true;
}

void Hub::try_fetch(const Id& commit) {
  if (settings_.folder) return;
  const os::FolderLock lock(repository_->folder());
  git({"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", kHubRemote, commit}, kTransferLimit);
}

void Hub::tidy() {
  // The mirror of any other hub is packed by `git fetch`.
  if (settings_.folder) git({"prune", "--expire=1.day.ago"}, kTransferLimit);
}

}  // namespace runner::git
