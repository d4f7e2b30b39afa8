#include <ranges>

#include <fmt/format.h>

#include "runner/ci/runs.hpp"
#include "runner/git/actions.hpp"
#include "runner/machine/execution.hpp"
#include "runner/os/os.hpp"
#include "runner/sandbox/sandbox.hpp"
#include "runner/scheduling/plan.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/text.hpp"

namespace runner::ci {
namespace {

namespace fs = std::filesystem;

// A repository that sees the hub's history, which a shallow checkout lacks, and the checkout's commit, which the hub
// may lack.
fs::path joint_repository(machine::Client& client, const fs::path& folder) {
  const std::string own = client.project().git({"rev-parse", "--path-format=absolute", "--git-path", "objects"});
  os::write_file(folder / "objects/info/alternates",
                 fmt::format("{}\n{}\n", (client.hub().repository().folder() / "objects").string(), own));
  return folder;
}

git::Id checked_out_commit(machine::Client& client) {
  const git::Id head = client.project().git({"rev-parse", "--verify", "HEAD"});
  // A request's commits are on no branch of the hub.
  if (!client.hub().repository().has_commit(head)) client.hub().try_fetch(head);
  return head;
}

std::string_view verb_of(const ledger::Output& output) {
  if (output.after.empty()) return "delete";
  return output.before.empty() ? "add" : "change";
}

class Check {
 public:
  Check(machine::Client& client, const JobFacts& job, const machine::Options& options, Console& console)
      : client_(client),
        job_(job),
        options_(options),
        console_(console),
        branch_(job.branch.empty() ? client.hub().tips().default_branch : job.branch),
        head_(checked_out_commit(client)),
        scratch_(client),
        repository_(joint_repository(client, scratch_.path() / "joint.git")),
        tips_(client.hub().tips()),
        ledger_(repository_, tips_.ledger),
        snapshot_{repository_, tips_, ledger_, branch_} {}

  bool perform(const std::stop_token& stop) {
    ledger_.put_progress(branch_, job_.is_request ? progress_at(fork_point()) : progress_with_failures_woken());
    tips_.branches[branch_] = head_;
    scheduling::Plan plan(snapshot_, branch_);
    for (const ledger::Run& run : ledger_.open_runs()) {
      if (!job_.is_request && run.branch == branch_) plan.give_back(run.action_file, run.files);
    }
    report_broken_actions(plan);
    for (scheduling::QueuedRun& queued : plan.queue([](auto&&...) { return true; })) {
      // What a person asked for, or another machine holds, is no concern of a check.
      queued.behind = 0;
      if (queued.run.number == 0 && !stop.stop_requested() && can_run(queued)) run(queued, stop);
    }
    return would_save_;
  }

 private:
  git::Id fork_point() const {
    const git::Id base = repository_.has_commit(job_.base) ? job_.base : tips_.of(branch_);
    if (base.empty()) {
      throw Error(fmt::format("cannot tell what the request changes: the hub has no branch {}", branch_),
                  "Name the branch that it goes into with --base.");
    }
    git::Id fork = repository_.merge_base(base, head_);
    if (fork.empty()) {
      throw Error(fmt::format("cannot tell what the request changes: {:.7} shares no history with {}", head_, branch_),
                  "Check the project out with its whole history.");
    }
    if (fork == head_) {
      console_.warn(fmt::format("The checkout, {:.7}, is part of {} already: it has no changes.", head_, branch_));
    }
    return fork;
  }

  ledger::BranchProgress progress_at(const git::Id& commit) const {
    ledger::BranchProgress progress;
    for (const actions::ParsedAction& parsed : git::actions_at(repository_, head_)) {
      progress[parsed.file].handled = commit;
    }
    return progress;
  }

  ledger::BranchProgress progress_with_failures_woken() const {
    ledger::BranchProgress progress = ledger_.progress(branch_);
    for (ledger::Progress& of_action : progress | std::views::values) {
      for (ledger::DueFile& file : of_action.waiting) file.failed_in = 0;
    }
    return progress;
  }

  void report_broken_actions(const scheduling::Plan& plan) {
    for (const actions::ParsedAction& parsed : plan.actions()) {
      if (parsed.action) continue;
      for (const actions::Diagnostic& mistake : parsed.diagnostics) console_.output(actions::describe(mistake));
      console_.fail(machine::failure_of(parsed, plan).reason);
    }
  }

  bool can_run(const scheduling::QueuedRun& queued) {
    const auto why = machine::why_not_here(client_, {.ci_branch = branch_}, queued);
    if (!why) return true;
    const std::string text = fmt::format("{} was not checked: it {}", queued.action.name, why->reason);
    // The workflow can install a tool, but can neither be a named machine nor give a fork its secrets.
    if (!machine::is_for_named_machine(queued.action) && !sandbox::missing_tools(queued.action).empty()) {
      console_.fail(text);
    } else {
      console_.warn(text);
    }
    return false;
  }

  void run(scheduling::QueuedRun& queued, const std::stop_token& stop) {
    const std::string subject = fmt::format("{}, {}", queued.action.name, counted(queued.run.files.size(), "file"));
    console_.open_fold("Checking " + subject);
    machine::RunFolder folder(client_);
    folder.echo_to([this](std::string_view lines) { console_.output(lines); });
    machine::RunContext context = machine::context_of(client_, options_);
    context.repository = repository_.folder();
    context.uploads = false;
    context.secrets = secrets::from_environment(queued.action).values;
    // Files are marked as failed by their run's number.
    queued.run.number = ledger_.summary().last_run + 1;
    const machine::FinishedRun result = machine::execute(queued.run, queued.action, folder, context, stop);
    if (!stop.stop_requested()) judge(result, queued.action, subject);
  }

  void judge(const machine::FinishedRun& result, const actions::Action& action, const std::string& subject) {
    std::string faults;
    if (result.run.status != ledger::Status::succeeded) faults += '\n' + result.run.reason;
    for (const ledger::DueFile& file : result.run.files) {
      if (file.failed_in != 0) faults += "\nfailed on " + shown(file.path);
    }
    for (const ledger::Output& output :
         scheduling::plan_landing(snapshot_, result.run, action, result.outputs).outputs) {
      faults += fmt::format("\nwould {} {}", verb_of(output), shown(output.path));
      would_save_ = true;
    }
    if (result.run.has_warning()) console_.warn(result.run.reason);
    if (faults.empty()) return console_.say(fmt::format("Checked {}: nothing would change.", subject));
    console_.fail(fmt::format("{}:{}", subject, faults));
  }

  machine::Client& client_;
  const JobFacts& job_;
  const machine::Options& options_;
  Console& console_;
  std::string branch_;
  git::Id head_;
  machine::RunFolder scratch_;
  git::Repository repository_;
  git::Tips tips_;
  ledger::Ledger ledger_;
  scheduling::Snapshot snapshot_;
  bool would_save_ = false;
};

}  // namespace

bool check(machine::Client& client, const JobFacts& job, const machine::Options& options, Console& console,
           const std::stop_token& stop) {
  return Check(client, job, options, console).perform(stop);
}

}  // namespace runner::ci
