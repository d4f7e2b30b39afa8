#include "runner/machine/requests.hpp"

#include <fmt/core.h>

#include "runner/machine/listing.hpp"
#include "runner/project/action_files.hpp"
#include "runner/scheduling/action_source.hpp"

namespace runner::machine {
namespace {

using ledger::DueFile;

constexpr const char* push_first = "Runs work on what the hub has: `runner save` and `runner push` first.";

const actions::Action& action_on(const scheduling::Plan& plan, const std::string& name) {
  if (plan.tip().empty()) throw Error(fmt::format("the hub has no branch {}", plan.branch()), push_first);
  if (plan.actions().empty()) throw Error(fmt::format("the hub has no actions on {}", plan.branch()), push_first);
  const actions::Action& action = project::find_action(plan.actions(), name);
  if (!action.runs_on_branch(plan.branch())) {
    throw Error(fmt::format("{} does not run on the branch {}", action.name, plan.branch()),
                fmt::format("See `on.push.branches` in {}.", scheduling::path_of_action(action.file)));
  }
  return action;
}

std::vector<DueFile> named_files(const scheduling::View& view, const scheduling::Plan& plan,
                                 const actions::Action& action, const std::vector<std::string>& paths) {
  std::vector<DueFile> files;
  for (const std::string& path : paths) {
    const git::Entry entry = view.repository.entry(plan.tip(), path);
    if (entry.mode == git::Mode::folder) {
      throw Error(fmt::format("{} is a folder", path), "Name the files in it, or none to take every matching file.");
    }
    if (!entry.is_file()) {
      throw Error(fmt::format("the hub has no file {} on {}", path, plan.branch()), push_first);
    }
    if (!action.watches(path)) {
      throw Error(fmt::format("{} is not a file of {}", path, action.name),
                  fmt::format("See `on.push.paths` in {}.", scheduling::path_of_action(action.file)));
    }
    files.push_back({.path = path, .kind = actions::Kind::changed});
  }
  if (!paths.empty()) return files;
  for (const git::Change& file : scheduling::watched_files(view.repository, plan.tip(), action)) {
    if (view.writer_of(file) == 0) files.push_back({.path = file.path, .kind = actions::Kind::changed});
  }
  return files;
}

Proposal queue(const Site& site, ledger::Ledger& ledger, scheduling::Plan& plan, const actions::Action& action,
               std::vector<DueFile> files, ledger::Run& queued) {
  for (DueFile& file : files) file = {.path = file.path, .kind = file.kind, .maker = site.identity().id};
  queued = plan.run_of(action, std::move(files));
  if (queued.files.empty())
    throw Error(fmt::format("the hub has no files on {} for {}", plan.branch(), action.name), push_first);
  plan.take(queued);
  ledger.put_progress(plan.branch(), plan.progress());
  std::vector<std::vector<DueFile>> shares(std::min<std::size_t>(action.split, queued.files.size()));
  for (std::size_t i = 0; i < queued.files.size(); ++i) shares[i % shares.size()].push_back(queued.files[i]);
  queued.number = ledger.summary().last_run + 1;
  for (std::vector<DueFile>& share : shares) ledger.put(plan.run_of(action, std::move(share)));
  return {fmt::format("Run {} queued", queued.number), plan.branch()};
}

}  // namespace

ledger::Run add_run(Site& site, const std::string& action_name, const std::vector<std::string>& paths) {
  const std::optional<std::string> branch = site.project().branch();
  if (!branch) throw Error("the project is on no branch", "Switch to one with `git switch`.");
  ledger::Run queued;
  site.update([&](const scheduling::View& view, ledger::Ledger& ledger) {
    scheduling::Plan plan(view, *branch);
    const actions::Action& action = action_on(plan, action_name);
    return queue(site, ledger, plan, action, named_files(view, plan, action, paths), queued);
  });
  return queued;
}

ledger::Run retry_run(Site& site, int number) {
  ledger::Run queued;
  site.update([&](const scheduling::View& view, ledger::Ledger& ledger) {
    const ledger::Run old = require_run(ledger, number);
    if (old.is_open())
      throw Error(fmt::format("run {} is still {}", number, name_of(old.status)), "Wait for it, or cancel it.");
    scheduling::Plan plan(view, old.branch);
    return queue(site, ledger, plan, action_on(plan, old.action_file), old.files, queued);
  });
  return queued;
}

ledger::Run cancel_run(Site& site, int number) {
  ledger::Run run;
  site.update([&](const scheduling::View&, ledger::Ledger& ledger) {
    run = require_run(ledger, number);
    if (!run.is_open()) throw Error(fmt::format("run {} has already ended: {}", number, name_of(run.status)));
    run.status = ledger::Status::cancelled;
    run.reason = fmt::format("cancelled from {}", site.identity().name);
    ledger.put(run);
    return Proposal{fmt::format("Run {} cancelled", number)};
  });
  return run;
}

ledger::Run forget_run(Site& site, int number) {
  ledger::Run forgotten;
  site.update([&](const scheduling::View&, ledger::Ledger& ledger) {
    forgotten = require_run(ledger, number);
    if (forgotten.is_open()) {
      throw Error(fmt::format("run {} is still {}", number, name_of(forgotten.status)),
                  fmt::format("Wait for it, or end it with `runner runs cancel {}`.", number));
    }
    ledger.forget(number, "purged with `runner runs forget`");
    return Proposal{.message = fmt::format("Run {} forgotten", number), .purges = true};
  });
  return forgotten;
}

}  // namespace runner::machine
