#include "runner/cli/waiting.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include <fmt/ranges.h>

#include "runner/cli/output.hpp"
#include "runner/machine/eligibility.hpp"
#include "runner/machine/runs.hpp"
#include "runner/os/os.hpp"

namespace runner::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using ledger::Run;
using ledger::Status;

// How long a run may stand still: for a machine that is just being switched on, and for its turn or a CI job.
constexpr auto a_moment = 2s;
constexpr auto long_wait = 10min;

// A run's log goes to the hub, which anyone who can push can write.
void print_log_lines(int number, std::string_view lines) {
  const std::string margin = painted(os::Tone::faint, fmt::format("{:>5} |", number));
  for (auto end = lines.find('\n'); end != std::string_view::npos; end = lines.find('\n')) {
    fmt::print("{} {}\n", margin, printable(lines.substr(0, end)));
    lines.remove_prefix(end + 1);
  }
}

// The most runs that can have begun between a push and the first look after it.
constexpr int look_back = 200;

// Picks out the runs that one push set off, with those to which they hand their files on. After a push that sent
// nothing, these are the open runs of this clone's earlier saves.
class RunsOfPush {
 public:
  RunsOfPush(machine::Client& client, Pushed pushed);

  // As of the client's last look at the hub: oldest first, then those with no number yet.
  std::vector<ledger::Run> list();

 private:
  void note_open_runs_made_here();

  machine::Client& client_;
  Pushed pushed_;
  git::Id base_;  // A run of the push works on this commit or a later one. None: on any.
  std::set<git::Id> causes_;
  std::set<actions::ProjectPath> paths_;
  int first_number_ = 1;
};

RunsOfPush::RunsOfPush(machine::Client& client, Pushed pushed) : client_(client), pushed_(std::move(pushed)) {
  first_number_ = client_.ledger().summary().last_run + 1;
  if (pushed_.from == pushed_.to) {
    note_open_runs_made_here();
    return;
  }
  const git::Repository& repository = client_.hub().repository();
  // Someone may have rewound the branch already.
  if (!repository.has_commit(pushed_.to)) return;
  first_number_ = std::max(1, first_number_ - look_back);
  base_ = pushed_.to;
  const git::Id from = pushed_.from.value_or("");
  for (const git::Id& commit : repository.commits_between(from, base_)) causes_.insert(commit);
  for (const git::Change& change : repository.changes(from, base_, [](std::string_view) { return true; })) {
    paths_.insert(change.path);
  }
}

void RunsOfPush::note_open_runs_made_here() {
  const scheduling::IsMaker is_maker = client_.maker_test();
  for (const ledger::Run& run : machine::list_runs(client_, 0)) {
    for (const ledger::DueFile& file : run.files) {
      if (run.branch != pushed_.branch || !is_maker(run.branch, file)) continue;
      causes_.insert(file.cause);
      paths_.insert(file.path);
      if (run.number != 0) first_number_ = std::min(first_number_, run.number);
    }
  }
}

std::vector<ledger::Run> RunsOfPush::list() {
  const ledger::Ledger ledger = client_.ledger();
  std::vector<ledger::Run> runs = machine::list_runs(client_, 0);
  for (int number = first_number_; number <= ledger.summary().last_run; ++number) {
    if (const ledger::Run* run = ledger.run(number); run != nullptr && !run->is_open()) runs.push_back(*run);
  }
  std::ranges::stable_sort(runs, {}, [](const ledger::Run& run) { return std::pair(run.number == 0, run.number); });

  // By action and path. What a later push does to such a file is that push's affair.
  std::set<std::pair<std::string, actions::ProjectPath>> settled;
  std::vector<ledger::Run> ours;
  for (ledger::Run& run : runs) {
    if (run.branch != pushed_.branch) continue;
    if (!base_.empty() && !client_.hub().repository().is_behind(base_, run.commit)) continue;
    // A broken action file shows as a failed run of no files.
    bool is_ours = run.files.empty() && run.status == ledger::Status::failed && run.commit == pushed_.to;
    for (const ledger::DueFile& file : run.files) {
      if (!causes_.contains(file.cause) && !paths_.contains(file.path)) continue;
      if (settled.contains({run.action_file, file.path})) continue;
      is_ours = true;
      // A newer change, with another cause, may take its place.
      paths_.insert(file.path);
      if (!run.is_open() && run.status != ledger::Status::superseded) settled.emplace(run.action_file, file.path);
    }
    if (!is_ours) continue;
    // These can set further runs off.
    for (const ledger::Output& output : run.outputs) paths_.insert(output.path);
    ours.push_back(std::move(run));
  }
  if (!ours.empty() && ours.front().number != 0) first_number_ = ours.front().number;
  return ours;
}

class Follower {
 public:
  Follower(const project::Project& project, const std::stop_token& stop) : client_(project), stop_(stop) {}

  // Returns the runs as they last stood.
  std::vector<Run> follow(const Pushed& pushed) {
    client_.refresh(stop_);
    RunsOfPush ours(client_, pushed);
    for (;;) {
      std::vector<Run> runs = ours.list();
      tell(runs);
      if (stop_.stop_requested() || Clock::now() - moved_ >= patience_for(runs)) return runs;
      status_.set(state_of(runs));
      const auto next_look = Clock::now() + between_looks();
      while (Clock::now() < next_look && !stop_.stop_requested()) {
        std::this_thread::sleep_for(50ms);
        tell(runs);
      }
      look();
    }
  }

  std::vector<std::string> branches_awaiting_approval() {
    return client_.mending([&] { return machine::branches_awaiting_approval(client_); });
  }

 private:
  struct Told {
    std::size_t log_bytes = 0;
    bool has_ended = false;
  };

  Clock::duration between_looks() { return client_.hub().settings().folder ? 100ms : 2s; }

  // The runs go on through an outage, and so does the waiting.
  void look() {
    if (!client_.follow_settings()) {
      throw Error("the project was linked to another hub, and its machine has left the one that has this push",
                  "`runner push --wait` sends your saves to the new hub.");
    }
    const git::Id before = client_.hub().tips().ledger;
    try {
      client_.refresh(stop_);
    } catch (const Error& trouble) {
      const auto hidden = status_.hide();
      if (!stop_.stop_requested()) say_once(fmt::format("Trying again: {}", printable(trouble.what())));
    }
    if (client_.hub().tips().ledger != before) moved_ = Clock::now();
  }

  // How long the ledger may stay as it is before waiting is in vain.
  Clock::duration patience_for(const std::vector<Run>& runs) {
    Clock::duration longest = 0s;
    for (const Run& run : runs) {
      if (!run.is_open()) continue;
      // A machine elsewhere needs a few looks at the hub before it is listed there.
      Clock::duration patience = a_moment + 3 * between_looks();
      if (run.status == Status::running) {
        // A machine that is alive renews its lease. A running run has a reason only when it was abandoned here.
        if (run.reason.empty()) patience = std::chrono::seconds(run.lease.seconds) + a_moment;
      } else if (run.wait == Run::Wait::turn || (run.wait == Run::Wait::ci_job && !client_.hub().settings().folder)) {
        patience = long_wait;
      }
      longest = std::max(longest, patience);
    }
    return longest;
  }

  void tell(const std::vector<Run>& runs) {
    const ledger::Ledger ledger = client_.ledger();
    for (const Run& run : runs) {
      if (run.number != 0 && run.status != Status::queued) {
        tell_of_numbered(ledger, run);
      } else if (run.wait != Run::Wait::turn && !said_.contains(news_of(run))) {
        const auto hidden = status_.hide();
        say_once(news_of(run));
      }
    }
  }

  void tell_of_numbered(const ledger::Ledger& ledger, const Run& run) {
    const auto [entry, is_new] = told_.try_emplace(run.number);
    Told& told = entry->second;
    if (told.has_ended) return;
    const std::string log = machine::log_of(client_, ledger, run);
    const std::size_t whole_lines = log.rfind('\n') + 1;
    if (!is_new && whole_lines <= told.log_bytes && run.is_open()) return;

    const auto hidden = status_.hide();
    if (is_new && !run.files.empty()) fmt::print("{}\n", beginning_of(run));
    if (whole_lines > told.log_bytes) {
      print_log_lines(run.number, std::string_view(log).substr(std::exchange(told.log_bytes, whole_lines)));
    }
    told.has_ended = !run.is_open();
    if (told.has_ended) fmt::print("{}\n", news_of(run));
    std::fflush(stdout);
  }

  void say_once(const std::string& line) {
    if (said_.insert(line).second) fmt::print("{}\n", line);
    std::fflush(stdout);
  }

  static std::string state_of(const std::vector<Run>& runs) {
    std::vector<std::string> parts;
    for (const Run& run : runs) {
      if (run.status == Status::running) parts.push_back(fmt::format("run {} on {}", run.number, run.machine));
    }
    if (const auto queued = std::ranges::count(runs, Status::queued, &Run::status); queued > 0) {
      parts.push_back(counted(queued, "run") + " queued");
    }
    return fmt::format("{} (Ctrl-C stops waiting)", fmt::join(parts, ", "));
  }

  machine::Client client_;
  std::stop_token stop_;
  os::StatusLine status_{"looking for runs"};
  Clock::time_point moved_ = Clock::now();
  std::map<int, Told> told_;
  std::set<std::string> said_;
};

void explain_standstill(const std::vector<Run>& runs, const std::vector<std::string>& unapproved,
                        const std::filesystem::path& in) {
  bool needs_machine = false, needs_approval = false;
  for (const Run& run : runs) {
    if (run.status == Status::running) {
      fmt::print("Run {} has lost its machine, {}.\n", run.number, printable(run.machine));
    }
    if (!run.is_open() || run.wait == Run::Wait::ci_job) continue;
    (std::ranges::count(unapproved, run.branch) > 0 ? needs_approval : needs_machine) = true;
  }
  const char* const cause = needs_machine    ? "No machine is taking this on."
                            : needs_approval ? "No machine runs this branch's scripts yet: the cure is above."
                                             : "No CI job has come.";
  fmt::print("{} Your saves are on the hub, and their runs stay queued.\n", painted(os::Tone::warning, cause));
  if (needs_machine) {
    fmt::print(
        "To switch this one on, leave `{}` running in a second terminal, or choose \"Run actions here\" in `{}`.\n",
        command_line("start", in), command_line("ui", in));
  }
  fmt::print("`{} --wait` waits again.\n", command_line("push", in));
}

}  // namespace

Waited wait_for_runs(const project::Project& project, const Pushed& pushed, const std::filesystem::path& in) {
  const std::stop_token stop = os::stop_on_signals();
  std::vector<Run> runs;
  std::vector<std::string> unapproved;
  try {
    Follower follower(project, stop);
    runs = follower.follow(pushed);
    if (std::ranges::any_of(runs, &Run::is_open)) unapproved = follower.branches_awaiting_approval();
  } catch (const Error&) {
    if (!stop.stop_requested()) throw;
  }
  if (stop.stop_requested()) return Waited::interrupted;
  if (runs.empty()) return Waited::nothing_to_do;
  if (std::ranges::any_of(runs, &Run::is_open)) explain_standstill(runs, unapproved, in);
  const auto is_fine = [](const Run& run) {
    return run.status == Status::succeeded || run.status == Status::superseded;
  };
  return std::ranges::all_of(runs, is_fine) ? Waited::all_succeeded : Waited::not_all_succeeded;
}

}  // namespace runner::cli
