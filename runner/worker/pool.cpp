#include "runner/worker/pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>

#include "runner/os/os.hpp"
#include "runner/sandbox/init.hpp"
#include "runner/text.hpp"
#include "runner/worker/worker.hpp"

namespace runner::worker {
namespace {

// Memory grows with the bytes of the files in hand. One that is larger than this runs alone.
constexpr std::uintmax_t most_bytes_at_once = 256 << 20;

// One file, and what its attempts have shown.
struct Item {
  actions::ChangedFile file;
  std::uintmax_t size = 0;
  Clock::duration spent{};
  std::set<ProjectPath> inputs;
  bool awaits_download = false;
  std::string lack;  // Why a file that it needs cannot be had.
  std::optional<steps::FileResult> result;
};
using Items = std::deque<Item*>;

// In a step's process: asks the worker, which asks the machine.
class RemoteFiles : public steps::ProjectFiles {
 public:
  struct Lacking {};

  bool is_lacking = false;

  std::optional<ProjectPath> need(const ProjectPath& path) override {
    const Reply reply = path.is_safe() ? ask({Query::Kind::file, path.str()}) : Reply();
    is_lacking |= reply.status == Reply::Status::later || reply.status == Reply::Status::failed;
    return reply.status == Reply::Status::given ? std::optional(reply.path) : std::nullopt;
  }
  std::vector<Entry> list(const std::string& prefix) override { return ask({Query::Kind::listing, prefix}).entries; }
  void confirm_needs() override {
    if (is_lacking) throw Lacking();
  }

 private:
  static Reply ask(const Query& query) {
    os::send_to_parent(encode(query));
    return std::get<Reply>(decode(os::receive_from_parent().value()));
  }
};

}  // namespace

class Pool::Run {
 public:
  Run(Pool& pool, const Setup& setup) : pool_(pool), setup_(setup) {
    for (const actions::ChangedFile& file : setup.instructions.files) {
      if (setup.step.uses->takes(file.path)) items_.push_back({file});
    }
    for (Item& item : items_) later_.push_back(&item);
  }

  Done finish() && {
    for (Items waiting = take_largest_first(); !waiting.empty() && Clock::now() < deadline_;) {
      work_on(waiting);
      // Which of the files in hand was too large shows only when each has the memory to itself.
      for (Item* suspect : std::exchange(suspects_, {})) {
        if (Items alone{suspect}; Clock::now() < deadline_) work_on(alone);
      }
      if (!waiting.empty() || later_.empty()) continue;
      const Clock::time_point began = Clock::now();
      setup_.ask_machine({Query::Kind::download});
      done_.downloading += Clock::now() - began;
      deadline_ += Clock::now() - began;
      waiting = take_largest_first();
    }
    for (Item& item : items_) {
      if (!item.result && item.spent >= setup_.time / 2)
        fail(item, "it " + setup_.past_time + "; split the file, or raise the limit");
    }
    for (Item& item : items_) {
      if (!item.result) done_.postponed.push_back(item.file.path);
      if (item.result) os::write_log(std::exchange(item.result->log, {}));
      if (item.result) done_.results.push_back(std::move(*item.result));
    }
    if (done_.results.empty() && !done_.postponed.empty()) throw Error(setup_.past_time);
    return std::move(done_);
  }

 private:
  // So that small ones fill the end.
  Items take_largest_first() {
    for (Item* item : later_) item->size = os::status_of(item->file.path.on_disk()).size + 1;
    std::ranges::stable_sort(later_, std::greater(), &Item::size);
    return std::exchange(later_, {});
  }

  // Until all are done, the time is up or memory runs short.
  void work_on(Items& waiting) {
    const std::stop_source stop;
    std::unique_lock lock(pool_.mutex_);
    pool_.stop_ = stop;
    lock.unlock();
    is_alone_ = waiting.size() == 1;
    bytes_left_ = 0;
    for (const Item* item : waiting) bytes_left_ += item->size;
    std::vector<std::future<void>> threads(std::min<std::size_t>(cores_, waiting.size()));
    for (auto& thread : threads) {
      thread = std::async(std::launch::async, [&] {
        while (Item* first = take(waiting, stop.get_token())) serve(first, waiting, stop.get_token());
      });
    }
    for (auto& thread : threads) thread.get();
    lock.lock();
    pool_.stop_ = std::stop_source(std::nostopstate);
    if (stop.stop_requested()) os::send_to_parent(encode(MemoryFreed()));
  }

  Item* take(Items& waiting, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto fits = [&] {
      return waiting.empty() || bytes_in_hand_ == 0 || bytes_in_hand_ + waiting.front()->size <= most_bytes_at_once;
    };
    room_.wait(lock, stop, fits);
    if (waiting.empty() || stop.stop_requested() || Clock::now() >= deadline_) return nullptr;
    Item* item = waiting.front();
    waiting.pop_front();
    bytes_in_hand_ += item->size;
    return item;
  }

  // The life of one process.
  void serve(Item* item, Items& waiting, const std::stop_token& stop) {
    std::optional<os::Child> process;
    Clock::time_point began;
    const auto begin = [&] {
      began = Clock::now();
      if (item == nullptr) return process->hang_up();
      // A file gets the share of the cores that it has of the work that is left.
      const int threads = static_cast<int>((cores_ * item->size - 1) / bytes_left_ + 1);
      process->send(encode(steps::Task{item->file, setup_.step.with, setup_.instructions.write, threads}));
    };
    const auto hear = [&](std::string_view bytes) {
      Message message = decode(bytes);
      if (item == nullptr) return;
      if (const auto* query = std::get_if<Query>(&message)) return process->send(encode(ask_for(*item, *query)));
      end(*item, Clock::now() - began, [&] { accept(*item, std::get<steps::FileResult>(std::move(message))); });
      item = take(waiting, stop);
      begin();
    };
    const actions::Variables& variables = setup_.instructions.built_in_environment;
    process.emplace(
        os::Command{.arguments = {setup_.instructions.program, "step", std::string(setup_.step.uses->name())},
                    .environment = {variables.begin(), variables.end()},
                    .inherits_environment = false,
                    .detached = true,
                    .time_limit = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now()),
                    .stop = stop,
                    .log = os::Command::Log::errors,
                    .on_message = hear});
    begin();
    const os::Finished finished = process->wait();
    if (item != nullptr) end(*item, Clock::now() - began, [&] { explain(*item, finished, stop.stop_requested()); });
  }

  Reply ask_for(Item& item, const Query& query) const {
    Reply reply = setup_.ask_machine(query);
    if (query.kind != Query::Kind::file) return reply;
    item.inputs.insert(reply.path.empty() ? ProjectPath(query.path) : reply.path);
    item.awaits_download |= reply.status == Reply::Status::later;
    if (reply.status == Reply::Status::failed && item.lack.empty()) item.lack = reply.cause;
    return reply;
  }

  void end(Item& item, Clock::duration spent, const std::function<void()>& judge) {
    const std::scoped_lock lock(mutex_);
    item.spent += spent;
    bytes_in_hand_ -= item.size;
    bytes_left_ -= item.size;
    room_.notify_all();
    judge();
    for (; logged_ < items_.size() && items_[logged_].result; ++logged_)
      os::write_log(std::exchange(items_[logged_].result->log, {}));
  }

  void accept(Item& item, steps::FileResult result) {
    if (!item.lack.empty()) return fail(item, std::exchange(item.lack, {}));
    if (std::exchange(item.awaits_download, false)) return later_.push_back(&item);
    result.step = setup_.step.uses->name();
    result.path = item.file.path;
    result.is_deleted = item.file.kind == actions::Kind::deleted;
    for (const auto* own : {&result.outputs, &result.removed}) {
      for (const ProjectPath& path : *own) item.inputs.erase(path);
    }
    item.inputs.erase(item.file.path);
    result.inputs.assign(item.inputs.begin(), item.inputs.end());
    item.result = std::move(result);
  }

  void fail(Item& item, const std::string& cause) {
    item.lack.clear();
    item.awaits_download = false;
    accept(item, {.failure = cause, .log = printable(fmt::format("error: {}: {}", item.file.path, cause)) + '\n'});
  }

  // Why a process ended with a file in hand.
  void explain(Item& item, const os::Finished& finished, bool was_stopped) {
    if (finished.timed_out) return;
    const bool lacked_memory = was_stopped || finished.cause == os::Finished::Cause::killed;
    if (lacked_memory && !is_alone_) return suspects_.push_back(&item);
    const std::scoped_lock lock(pool_.mutex_);
    fail(item, was_stopped ? "it " + pool_.shortage_
                           : fmt::format("the step {}{}", finished.ending(),
                                         lacked_memory ? ", perhaps for lack of memory" : ""));
  }

  Pool& pool_;
  const Setup& setup_;
  const int cores_ = os::processor_count();
  Clock::time_point deadline_ = Clock::now() + setup_.time;
  std::deque<Item> items_;  // In path order, as the log has them.
  Items later_, suspects_;
  bool is_alone_ = false;
  Done done_;

  std::mutex mutex_;
  std::condition_variable_any room_;
  std::uintmax_t bytes_in_hand_ = 0;
  std::atomic<std::uintmax_t> bytes_left_ = 0;
  std::size_t logged_ = 0;
};

Pool::Done Pool::run(const Setup& setup) {
  return Run(*this, setup).finish();
}

bool Pool::free_memory(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  shortage_ = cause;
  return stop_.request_stop();
}

void serve_step(const std::string& name) {
  sandbox::forbid_network();
  RemoteFiles files;
  const steps::BuiltInStep::Processor process = steps::built_in_named(name).start(files);
  while (const auto task = os::receive_from_parent()) {
    steps::FileResult result;
    files.is_lacking = false;
    try {
      result = process(std::get<steps::Task>(decode(*task)));
    } catch (const RemoteFiles::Lacking&) {  // NOLINT(bugprone-empty-catch): the worker has seen the replies
    }
    os::send_to_parent(encode(result));
  }
}

}  // namespace runner::worker
