#include <algorithm>
#include <condition_variable>
#include <map>
#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "runner/ci/runs.hpp"
#include "runner/text.hpp"

namespace runner::ci {
namespace {

using ledger::Status;

constexpr auto pause_between_tries = std::chrono::seconds(2);

void pause(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, pause_between_tries, [] { return false; });
}

class Saver {
 public:
  Saver(machine::Client& client, const machine::Options& options, Console& console, const Describe& describe)
      : client_(client),
        options_(options),
        branch_(options.policy.ci_branch.value_or("")),
        console_(console),
        describe_(describe) {}

  void work(const std::stop_token& stop) {
    const machine::Listener listener{.run_moved = [this](const ledger::Run& run) { report(run); },
                                     .trouble = [this](const Error& trouble) { console_.warn(trouble.what()); },
                                     .log = [this](std::string_view lines) { console_.output(lines); }};
    for (; !stop.stop_requested(); pause(stop)) {
      machine::serve(client_, options_, listener, stop);
      if (stop.stop_requested()) return;
      const ledger::Ledger ledger = client_.ledger();
      const scheduling::Snapshot snapshot = client_.snapshot(ledger);
      if (snapshot.tips.of(branch_).empty()) return console_.say(fmt::format("The branch {} was deleted.", branch_));
      const scheduling::Plan plan(snapshot, branch_);
      const auto queue = plan.queue([](auto&&...) { return true; });
      if (must_wait(ledger, plan, queue)) continue;
      report_left(queue);
      return report_earlier_failures(plan);
    }
  }

  bool has_saved() const { return has_saved_; }

 private:
  void report(const ledger::Run& run) {
    has_saved_ = has_saved_ || !run.save.empty();
    if (run.status == Status::queued) return;
    if (run.status == Status::running) return console_.open_fold(describe_(run));
    if (run.has_warning()) return console_.warn(describe_(run));
    if (run.status != Status::failed) return console_.say(describe_(run));
    failed_here_.insert(run.number);
    // A broken action file fails without a claim, so its log was not streamed.
    if (run.lease.nonce.empty()) console_.output(client_.ledger().log(run.number));
    console_.fail(describe_(run));
  }

  // The claim of a cancelled job looks like any other until it is renewed or lapses.
  bool must_wait(const ledger::Ledger& ledger, const scheduling::Plan& plan,
                 const std::vector<scheduling::QueuedRun>& queue) {
    bool waits = false;
    for (const ledger::Run& run : ledger.open_runs()) {
      const actions::Action* action = plan.action(run.action_file);
      if (run.status != Status::running || run.branch != branch_) continue;
      const bool blocks = std::ranges::count(queue, run.number, &scheduling::QueuedRun::behind) > 0;
      if (!blocks && (action == nullptr || machine::is_for_named_machine(*action))) continue;
      const auto [first_seen, is_new] = leases_.try_emplace(run.number, run.lease);
      if (is_new) {
        console_.say(fmt::format("Run {} is with {}. This job takes it over if that gives no sign of life for {} s.",
                                 run.number, run.machine, run.lease.seconds));
      }
      waits = waits || blocks || first_seen->second == run.lease;
    }
    return waits;
  }

  void report_left(const std::vector<scheduling::QueuedRun>& queue) {
    for (scheduling::QueuedRun queued : queue) {
      const auto why = machine::why_not_here(client_, options_.policy, queued);
      queued.run.reason = why ? why->reason : "waits for the next job";
      // No other machine will take a hosted run.
      if (why && queued.action.runs_on == "hosted") {
        console_.fail(describe_(queued.run));
      } else {
        console_.warn(describe_(queued.run));
      }
    }
  }

  void report_earlier_failures(const scheduling::Plan& plan) {
    std::map<int, std::vector<std::string>> files;
    for (const ledger::Progress& progress : plan.progress() | std::views::values) {
      for (const ledger::DueFile& file : progress.waiting) {
        if (file.failed_in != 0) files[file.failed_in].push_back(shown(file.path));
      }
    }
    for (const auto& [number, paths] : files) {
      if (failed_here_.contains(number)) continue;
      console_.warn(fmt::format("Run {0} failed earlier on {1}. Push a mended file, or use `runner runs retry {0}`.",
                                number, fmt::join(paths, ", ")));
    }
    if (!failed_here_.empty()) return;
    for (const actions::ParsedAction& parsed : plan.actions()) {
      if (!parsed.action) console_.fail(machine::failure_of(parsed, plan).reason);
    }
  }

  machine::Client& client_;
  const machine::Options& options_;
  std::string branch_;
  Console& console_;
  const Describe& describe_;
  std::map<int, ledger::Lease> leases_;  // Of other machines' runs, as first seen.
  std::set<int> failed_here_;
  bool has_saved_ = false;
};

}  // namespace

bool work(machine::Client& client, const machine::Options& options, Console& console, const Describe& describe,
          const std::stop_token& stop) {
  Saver saver(client, options, console, describe);
  saver.work(stop);
  return saver.has_saved();
}

}  // namespace runner::ci
