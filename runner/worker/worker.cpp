#include "runner/worker/worker.hpp"

#include <algorithm>
#include <future>

#include "runner/os/os.hpp"
#include "runner/sandbox/init.hpp"
#include "runner/text.hpp"
#include "runner/worker/pool.hpp"

namespace runner::worker {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_values = 1 << 20, largest_results = 256 << 20;

std::string in_words(std::chrono::milliseconds time) {
  const double seconds = std::chrono::duration<double>(time).count();
  return seconds < 120 ? fmt::format("{:g} s", seconds) : fmt::format("{:g} minutes", seconds / 60);
}

// A file that two steps take has one result.
void merge(steps::FileResult& earlier, steps::FileResult later) {
  if (!earlier.failure.empty()) return;
  if (later.warning.empty()) later.warning = earlier.warning;
  for (const auto list : {&steps::FileResult::outputs, &steps::FileResult::removed, &steps::FileResult::refused,
                          &steps::FileResult::inputs}) {
    (later.*list).insert((later.*list).end(), (earlier.*list).begin(), (earlier.*list).end());
  }
  earlier = std::move(later);
}

// A failure is thrown as the end of a sentence that begins with the step's name.
class Worker {
 public:
  Worker(Instructions instructions, const sandbox::Init& init) : instructions_(std::move(instructions)), init_(init) {}

  Ended run() {
    std::thread([this] { listen(); }).detach();
    os::write_file(values_file_, "");
    for (; place_.step < instructions_.steps.size() && ended_.failure.empty(); ++place_.step) {
      const actions::Step& step = instructions_.steps[place_.step];
      os::write_log(fmt::format("== Step {} of {}: {}\n", place_.step + 1, instructions_.steps.size(), step.name));
      step_end_ = step.timeout ? Clock::now() + *step.timeout : Clock::time_point::max();
      try {
        step.uses != nullptr ? run_built_in(step) : run_script(step);
        ended_.values = read_values();
      } catch (const std::exception& failure) {
        ended_.failure = failure_in(instructions_.steps, place_, failure.what());
      }
    }
    for (auto& [path, result] : results_) ended_.results.push_back(std::move(result));
    ended_.reported = results_in(os::read_plain_file(results_file_, largest_results).value_or(""));
    return std::move(ended_);
  }

 private:
  // The machine ends a run by hanging up.
  [[noreturn]] void listen() {
    while (const auto bytes = os::receive_from_parent()) {
      Message message = decode(*bytes);
      if (auto* reply = std::get_if<Reply>(&message)) {
        std::exchange(reply_, {}).set_value(std::move(*reply));
      } else if (!pool_.free_memory(std::get<MemoryShort>(message).cause)) {
        os::send_to_parent(encode(MemoryFreed()));
      }
    }
    std::_Exit(1);
  }

  Reply ask_machine(const Query& query) {
    const std::scoped_lock one_at_a_time(asking_);
    std::future<Reply> reply = reply_.get_future();
    os::send_to_parent(encode(query));
    return reply.get();
  }

  void begin(const ProjectPath& file) {
    place_.file = file;
    os::send_to_parent(encode(place_));
  }

  Clock::duration time_left() const { return std::min(step_end_, run_end_) - Clock::now(); }

  std::string past_time(const actions::Step& step) const {
    const bool is_own = step_end_ < run_end_;
    return fmt::format("ran past {} time limit of {} (`timeout-minutes`)",
                       !is_own                ? "the action's"
                       : step.uses != nullptr ? "the step's"
                                              : "its",
                       in_words(is_own ? *step.timeout : instructions_.time_limit));
  }

  void run_script(const actions::Step& step) {
    // Detached, so that a script's `kill 0` stays within its step.
    os::Command command{.arguments = {"/bin/sh", "-e", "-c", "--", step.run},
                        .environment = {{"IFILE_OUTPUT", values_file_}, {results_variable, results_file_}},
                        .inherits_environment = false,
                        .detached = true,
                        .log = os::Command::Log::output_and_errors};
    for (const actions::Variables* variables : std::initializer_list<const actions::Variables*>{
             &instructions_.secrets, &step.env, &instructions_.environment}) {
      command.environment.insert(variables->begin(), variables->end());
    }
    const auto run_once = [&](const ProjectPath& file) {
      begin(file);
      command.time_limit = std::chrono::ceil<std::chrono::milliseconds>(time_left());
      const os::Finished finished = os::run(command);
      if (finished.timed_out) throw Error(past_time(step));
      if (finished.cause == os::Finished::Cause::file_size_limit) {
        throw Error("made a file larger than this machine allows (use less, or start runner with a higher --max-disk)");
      }
      if (!finished.ok()) throw Error(finished.ending());
    };
    if (!step.each_changed) return run_once({});
    for (const actions::ChangedFile& file : instructions_.files) {
      command.environment["FILE"] = file.path.str();
      command.environment["FILE_KIND"] = actions::name_of(file.kind);
      run_once(file.path);
      check_values();  // The next turn would wait for good on a FIFO.
    }
    place_.file = {};
  }

  void run_built_in(const actions::Step& step) {
    // What earlier steps left running could otherwise change its files under it.
    init_.kill_others();
    begin({});
    // A slow file must leave later steps some time.
    const bool is_last = &step == &instructions_.steps.back();
    const Clock::duration time = is_last || step_end_ < run_end_ ? time_left() : time_left() * 4 / 5;
    Pool::Done done =
        pool_.run({instructions_, step, time, past_time(step), std::bind_front(&Worker::ask_machine, this)});
    if (done.results.empty()) os::write_log("None of the files that set this run off is one that the step takes.\n");
    run_end_ += done.downloading;
    os::write_file(values_file_, with_scores(read_values(), steps::built_in_named(step.uses->name()), done.results));
    for (steps::FileResult& result : done.results) merge(results_[result.path], result);
    for (const ProjectPath& path : done.postponed) {
      results_.erase(path);
      ended_.postponed.push_back(path);
    }
    std::erase_if(instructions_.files,
                  [&](const auto& file) { return std::ranges::binary_search(done.postponed, file.path); });
  }

  // A step that removes the file has set no values.
  void check_values() const {
    const os::FileStatus status = os::status_of(values_file_);
    if (status.type == fs::file_type::symlink) throw Error("made IFILE_OUTPUT a link, where it must stay a plain file");
    if (status.type == fs::file_type::not_found) return os::write_file(values_file_, "");
    if (status.type != fs::file_type::regular)
      throw Error("made IFILE_OUTPUT a FIFO or a folder, where it must stay a plain file");
    if (status.size > largest_values) throw Error("wrote more than the limit of 1 MB to IFILE_OUTPUT");
  }

  std::string read_values() const {
    check_values();
    if (auto values = os::read_plain_file(values_file_, largest_values)) return std::move(*values);
    throw Error("left IFILE_OUTPUT unreadable");
  }

  Instructions instructions_;
  const sandbox::Init& init_;
  const std::string values_file_ = instructions_.folder + "/output";
  const std::string results_file_ = instructions_.folder + "/results";
  Clock::time_point run_end_ = Clock::now() + instructions_.time_limit;
  Clock::time_point step_end_;
  Began place_;
  Pool pool_;
  std::mutex asking_;
  std::promise<Reply> reply_;
  std::map<ProjectPath, steps::FileResult> results_;
  Ended ended_;
};

}  // namespace

void serve_run(const std::vector<std::string>& arguments) {
  const sandbox::Init init(arguments);
  os::send_to_parent(encode(Ready()));
  const auto message = os::receive_from_parent();
  if (!message) return;
  Instructions instructions = std::get<Instructions>(decode(*message));
  init.set_backstops(instructions.most_disk, instructions.most_processes);
  // Its listener lasts as long as the process.
  static auto* const worker = new Worker(std::move(instructions), init);
  os::send_to_parent(encode(worker->run()));
}

}  // namespace runner::worker
