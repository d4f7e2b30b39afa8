#include "runner/machine/machine.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <set>
#include <thread>

#include <fmt/core.h>

#include "runner/hub/housekeeping.hpp"
#include "runner/machine/claims.hpp"
#include "runner/machine/execution.hpp"
#include "runner/machine/presence.hpp"
#include "runner/os/os.hpp"

namespace runner::machine {
namespace {

constexpr int renewals_per_lease = 3;
constexpr int tries_before_leaving = 4;
constexpr auto tidy_interval = std::chrono::hours(1);

// A claimed run, whose steps have a thread of their own.
struct ActiveRun {
  Slots::Slot slot;
  Claim claim;
  Clock::time_point renew_at;
  Clock::time_point began;
  FinishedRun result;
  std::atomic<bool> done = false;

  std::jthread thread;
};

// Only the thread that calls `serve` talks to the hub, so a machine's own runs never race each other.
class Machine {
 public:
  Machine(Client& client, const Options& options, const Listener& listener, std::stop_token stop)
      : client_(client),
        options_(options),
        listener_(listener),
        stop_(std::move(stop)),
        claims_(client, options.policy, options.lease),
        watcher_(client),
        own_slots_(options.jobs),
        slots_(options.slots != nullptr ? *options.slots : own_slots_) {
    join_hub();
  }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() { slots_.forget(this); }

  int serve() {
    const os::FolderLock switched_on = client_.switch_on();
    const std::stop_callback on_stop(stop_, [this] { watcher_.wake(); });
    empty_dead_run_folders(client_);
    for (;;) {
      const bool worked = try_round();
      if (worked && is_leaving() && active_.empty() && (stop_.stop_requested() || !lacks_a_slot_)) break;
      watcher_.wait(worked ? next_renewal() : std::nullopt);
    }
    if (presence_) presence_->leave();
    keep_house([this] { housekeeper_->finish(stop_); });
    return failed_runs_;
  }

 private:
  bool is_leaving() const { return options_.once || stop_.stop_requested(); }

  void join_hub() {
    if (!options_.once) presence_.emplace(client_, options_.policy.only, options_.jobs);
    housekeeper_.emplace(client_.hub().repository().folder(), client_.hub().settings().folder);
    swept_ = false;
  }

  // The old hub may be gone, or be the new one under its former name. Where it cannot be told, its runs end as those
  // of a machine that was killed.
  void change_hub() {
    // This stops each thread, and waits for it.
    for (ActiveRun& run : active_) run.thread = {};
    try {
      if (!watcher_.is_failing()) {
        close_finished_runs();
        if (presence_) presence_->leave();
      }
    } catch (const Error& trouble) {
      listener_.trouble(trouble);
    }
    active_.clear();
    client_.change_hub();
    join_hub();
    watcher_.succeeded();
    watcher_.begin_look();
  }

  bool try_round() {
    try {
      client_.mending([this] { round(); });
      watcher_.succeeded();
      last_trouble_.clear();
      return true;
    } catch (const Error& trouble) {
      return bear(trouble);
    } catch (const std::filesystem::filesystem_error& failure) {
      return bear(Error(fmt::format("cannot use {}: {}", failure.path1().string(), failure.code().message())));
    }
  }

  // Call it while handling the exception, which it throws again where the machine should not go on.
  bool bear(const Error& trouble) {
    if (stop_.stop_requested() && active_.empty()) return true;
    const int failures = watcher_.back_off();
    const bool steps_running = std::ranges::any_of(active_, [](const ActiveRun& run) { return !run.done; });
    if (is_leaving() && !steps_running && (active_.empty() || failures >= tries_before_leaving)) throw;
    if (std::exchange(last_trouble_, trouble.what()) != trouble.what()) listener_.trouble(trouble);
    return false;
  }

  void round() {
    if (stop_.stop_requested()) {
      for (ActiveRun& run : active_) run.thread.request_stop();
      watcher_.begin_look();
      return close_finished_runs();
    }
    const bool has_news = watcher_.has_news();
    if (has_news) watcher_.begin_look();
    if (has_news && !options_.once && !client_.follow_settings()) change_hub();
    // A push checks for itself that it rests on the newest state, so it need not wait for a look. Leases go first,
    // or a save that keeps failing would cost the other runs theirs.
    renew_leases();
    close_finished_runs();
    if (has_news) client_.refresh(stop_, options_.policy.ci_branch);
    reclaim_orphans();
    stop_lost_runs();
    begin_runs();
    if (presence_) watcher_.look_again_in(presence_->keep_up(claims_.declined()));
    tidy();
  }

  void report(const ledger::Run& run) {
    if (run.status == ledger::Status::failed) ++failed_runs_;
    listener_.run_moved(run);
  }

  std::string log_of(const ActiveRun& run) const { return local_log(client_, run.claim.run.lease).value_or(""); }

  void close_finished_runs() {
    for (auto run = active_.begin(); run != active_.end();) {
      if (!run->done) {
        ++run;
        continue;
      }
      report(close_run(client_, run->result, run->claim.action, log_of(*run)));
      const Fault fault = run->result.fault;
      const bool is_news = backoff_.note_run(run->began, fault != Fault::none);
      run = active_.erase(run);
      if (is_news && fault == Fault::damaged_cache) client_.hub().mend();
    }
  }

  Clock::time_point renewal_from_now() const {
    return Clock::now() + Clock::duration(options_.lease) / renewals_per_lease;
  }

  std::optional<Clock::time_point> next_renewal() const {
    if (active_.empty() || stop_.stop_requested()) return std::nullopt;
    return std::ranges::min_element(active_, {}, &ActiveRun::renew_at)->renew_at;
  }

  // All in one push.
  void renew_leases() {
    if (next_renewal().value_or(Clock::time_point::max()) > Clock::now()) return;
    client_.update([&](const scheduling::Snapshot&, ledger::Ledger& ledger) {
      std::optional<Proposal> proposal;
      for (const ActiveRun& run : active_) {
        if (!still_holds(ledger, run.claim.run)) continue;
        ledger::Run renewed = *ledger.run(run.claim.run.number);
        ++renewed.lease.renewals;
        ledger.put_log(ledger.put(renewed), log_of(run));
        proposal = Proposal{"Renew leases"};
      }
      return proposal;
    });
    for (ActiveRun& run : active_) run.renew_at = renewal_from_now();
  }

  void reclaim_orphans() {
    const Orphans orphans = find_orphans(client_);
    for (const auto& [run, reason] : orphans.found) {
      if (const auto ended = reclaim_run(client_, run, reason)) report(*ended);
    }
    if (orphans.next_lapse) watcher_.look_again_in(*orphans.next_lapse);
    if (!swept_ || !orphans.found.empty()) between_runs(client_, [this] { client_.hub().sweep(); });
    swept_ = true;
  }

  void stop_lost_runs() {
    const ledger::Ledger ledger = client_.ledger();
    for (ActiveRun& run : active_) {
      if (!still_holds(ledger, run.claim.run)) run.thread.request_stop();
    }
  }

  void begin_runs() {
    if (options_.once && backoff_.are_lasting()) {
      if (!active_.empty()) return;
      throw Error(
          "this machine cannot finish its runs, whose files stay queued",
          fmt::format("See that {} has room, and that `git fsck` finds the hub sound.", client_.cache().string()));
    }
    if (const auto rest = backoff_.rest(); rest.count() > 0) return watcher_.look_again_in(rest);
    while (!stop_.stop_requested()) {
      Slots::Slot slot = slots_.take(this, [this] { watcher_.wake(); });
      lacks_a_slot_ = !slot;
      if (!slot) return;
      std::optional<Claim> claim = claims_.claim_next();
      if (!claim) return report_left_runs();
      report(claim->run);
      if (claim->folder) begin(active_.emplace_back(slot, std::move(*claim), renewal_from_now(), Clock::now()));
    }
  }

  void report_left_runs() {
    std::set<std::string> left;
    for (const ledger::Run& run : claims_.left()) {
      const std::string key = fmt::format("{}\n{}\n{}", run.branch, run.action_file, run.reason);
      if (left.insert(key).second && !reported_left_.contains(key)) report(run);
    }
    reported_left_ = std::move(left);
  }

  void begin(ActiveRun& run) {
    RunContext context = context_of(client_, options_);
    context.secrets = run.claim.secrets;
    run.claim.folder->echo_to(listener_.log);
    run.thread = std::jthread([this, &run, context](const std::stop_token& stop) {
      run.result = execute(run.claim.run, run.claim.action, *run.claim.folder, context, stop);

      run.result.run.seconds =
          std::chrono::duration<double>(std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - run.began)).count();
      run.done = true;
      watcher_.wake();
    });
  }

  void tidy() {
    const git::Tips& tips = client_.hub().tips();
    if (tips.ledger.empty() || std::exchange(tidied_ledger_, tips.ledger) == tips.ledger) return;
    keep_house([&] { housekeeper_->tidy(tips.ledger_ref, start_of_oldest_run(client_)); });
    if (!active_.empty() || Clock::now() < next_tidy_) return;
    client_.drop_unused_caches();
    next_tidy_ = Clock::now() + tidy_interval;
  }

  // Its trouble holds no run up.
  void keep_house(const std::function<void()>& work) const {
    try {
      work();
    } catch (const std::filesystem::filesystem_error& failure) {
      listener_.trouble(Error(failure.what()));
    } catch (const Error& trouble) {
      listener_.trouble(trouble);
    }
  }

  Client& client_;
  const Options& options_;
  const Listener& listener_;
  std::stop_token stop_;
  Claims claims_;
  HubWatcher watcher_;
  Backoff backoff_;
  Slots own_slots_;
  Slots& slots_;
  std::optional<Presence> presence_;
  std::optional<hub::Housekeeper> housekeeper_;
  std::list<ActiveRun> active_;
  std::set<std::string> reported_left_;
  std::string last_trouble_;
  int failed_runs_ = 0;
  bool lacks_a_slot_ = false;
  bool swept_ = false;
  git::Id tidied_ledger_;
  Clock::time_point next_tidy_;
};

}  // namespace

RunContext context_of(Client& client, const Options& options) {
  hub::Hub& hub = client.hub();
  RunContext context{.repository = hub.repository().folder(),
                     .hidden = {hub.settings().clone},
                     .share_network = options.share_network,
                     .limits = options.limits,
                     .hub = hub.settings(),
                     .default_tip = hub.tips().of(hub.tips().default_branch),
                     .ledger = hub.tips().ledger};
  if (hub.settings().folder) context.hidden.push_back(*hub.settings().folder);
  return context;
}

int serve(Client& client, const Options& options, const Listener& listener, const std::stop_token& stop) {
  return Machine(client, options, listener, stop).serve();
}

}  // namespace runner::machine
