#include "runner/worker/steps.hpp"

#include <csignal>
#include <cstring>
#include <ranges>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/os/error.hpp"
#include "runner/os/files.hpp"
#include "runner/os/shown.hpp"
#include "runner/os/text.hpp"

namespace runner::worker {
namespace {

constexpr off_t largest_values = off_t{1} << 20;
constexpr std::size_t largest_verdicts = std::size_t{256} << 20;

void log_line(std::string_view line) {
  // Node leaves the pipe that we share non-blocking when it is killed.
  fcntl(STDERR_FILENO, F_SETFL, 0);
  os::write_all(STDERR_FILENO, fmt::format("{}\n", line));
}

std::string title_of(const actions::Step& step) {
  if (!step.name.empty()) return step.name;
  return step.uses.empty() ? os::first_line(step.run) : step.uses;
}

std::string in_words(std::chrono::milliseconds time) {
  const double seconds = std::chrono::duration<double>(time).count();
  return seconds < 120 ? fmt::format("{:g} s", seconds) : fmt::format("{:g} minutes", seconds / 60);
}

void require_success(int status) {
  if (status == W_EXITCODE(0, SIGXFSZ) || status == W_EXITCODE(128 + SIGXFSZ, 0)) {
    throw Error("made a file larger than this machine allows (use less, or start runner with a higher --max-disk)");
  }
  if (WIFSIGNALED(status)) throw Error(fmt::format("was ended by a signal ({})", strsignal(WTERMSIG(status))));
  if (status != 0) throw Error(fmt::format("failed with exit status {}", WEXITSTATUS(status)));
}

// A failure is thrown as the end of a sentence that begins with the step's name.
class Steps {
 public:
  Steps(const Plan& plan, const Init& init) : plan_(plan), init_(init) {}

  Result run() && {
    os::write_file(values_file_, "");
    for (std::size_t index = 0; index < plan_.steps.size() && result_.failure.empty(); ++index) {
      const auto& step = plan_.steps[index];
      log_line(fmt::format("== Step {} of {}: {}", index + 1, plan_.steps.size(), title_of(step)));
      try {
        run_step(step);
      } catch (const std::exception& failure) {
        result_.failure = fmt::format("step {} ({}) {}", index + 1, title_of(step), failure.what());
        if (file_ != nullptr) result_.failure += fmt::format(", on {}", os::shown(file_->path));
      }
    }
    result_.verdicts = read_verdicts();
    return std::move(result_);
  }

 private:
  void run_step(const actions::Step& step) {
    step_end_ = step.timeout ? Clock::now() + *step.timeout : Clock::time_point::max();
    if (step.uses.empty()) {
      run_script(step);
    } else {
      run_built_in(step);
    }
    result_.values = os::read_all(open_values().get(), largest_values);
  }

  Program program_with(const actions::Variables& environment) const {
    Program program{.environment = environment};
    program.environment["IFILE_OUTPUT"] = values_file_;
    program.environment["RUNNER_VERDICTS"] = verdicts_file_;
    return program;
  }

  void run_script(const actions::Step& step) {
    Program program = program_with(step.env);
    program.environment.insert(plan_.environment.begin(), plan_.environment.end());
    for (const auto& [name, value] : plan_.secrets) program.environment[name] = value;
    program.arguments = {"/bin/sh", "-e", "-c", "--", step.run};
    if (!step.each_changed) return require_success(run_in_time(step, program));
    for (const auto& file : plan_.files) {
      file_ = &file;
      program.environment["FILE"] = file.path;
      program.environment["FILE_KIND"] = actions::name_of(file.kind);
      require_success(run_in_time(step, program));
      open_values();  // The next turn would wait for good on a FIFO.
    }
    file_ = nullptr;
  }

  void run_built_in(const actions::Step& step) {
    // What earlier steps left running could otherwise write its report.
    init_.kill_others();
    const std::string report = plan_.folder + "/report";
    os::remove_tree(report);
    os::write_file(report, "");

    Program program = program_with(plan_.built_in_environment);
    program.arguments = {plan_.program, "lod", "--step"};
    program.arguments.insert(program.arguments.end(), step.with.begin(), step.with.end());
    program.environment["RUNNER_STEP_REPORT"] = report;
    program.network = false;
    program.input.emplace();
    for (const auto& file : plan_.files) {
      *program.input += fmt::format("{1}{0}{2}{0}", '\0', actions::name_of(file.kind), file.path);
    }
    for (const std::string& path : plan_.earlier_outputs) *program.input += fmt::format("output{0}{1}{0}", '\0', path);
    for (const std::string& pattern : plan_.write) *program.input += fmt::format("write{0}{1}{0}", '\0', pattern);
    const int status = run_in_time(step, program);
    const bool names_a_failure = take_report(os::read_file(report));
    if (!names_a_failure || status != W_EXITCODE(1, 0)) require_success(status);
  }

  // Reads triples of a word, a mesh and a detail. Returns whether a mesh failed.
  bool take_report(std::string_view report) {
    std::vector<std::string> fields;
    for (const auto field : std::views::split(report, '\0')) fields.emplace_back(field.begin(), field.end());
    bool names_a_failure = false;
    for (std::size_t at = 0; at + 3 < fields.size(); at += 3) {
      if (fields[at] == "side") result_.side_files[fields[at + 1]].push_back(fields[at + 2]);
      if (fields[at] == "level") result_.levels[fields[at + 1]].push_back(fields[at + 2]);
      if (fields[at] == "changed") result_.changed_files[fields[at + 1]].push_back(fields[at + 2]);
      if (fields[at] == "skipped") result_.skipped_files.insert(fields[at + 1]);
      if (fields[at] != "failed") continue;
      result_.failed_files.emplace(fields[at + 1], fields[at + 2]);
      names_a_failure = true;
    }
    return names_a_failure;
  }

  int run_in_time(const actions::Step& step, const Program& program) const {
    if (const auto status = init_.run(program, std::min(step_end_, run_end_))) return *status;
    const bool is_own = step_end_ < run_end_;
    throw Error(fmt::format("ran past {} time limit of {} (`timeout-minutes`)", is_own ? "its" : "the action's",
                            in_words(is_own ? *step.timeout : plan_.time_limit)));
  }

  // A step that removes the file has set no values.
  os::Descriptor open_values() const {
    os::Descriptor file(open(values_file_.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600));
    if (!file && errno == ELOOP) throw Error("made IFILE_OUTPUT a link, where it must stay a plain file");
    struct stat status{};
    if (!file || fstat(file.get(), &status) != 0) {
      throw Error(fmt::format("left IFILE_OUTPUT unreadable: {}", std::strerror(errno)));
    }
    if (!S_ISREG(status.st_mode)) throw Error("made IFILE_OUTPUT a FIFO, where it must stay a plain file");
    if (status.st_size > largest_values) throw Error("wrote more than the limit of 1 MB to IFILE_OUTPUT");
    return file;
  }

  std::string read_verdicts() const {
    const os::Descriptor file(open(verdicts_file_.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    return os::try_read_all(file.get(), largest_verdicts).value_or("");
  }

  const Plan& plan_;
  const Init& init_;
  const std::string values_file_ = plan_.folder + "/output";
  const std::string verdicts_file_ = plan_.folder + "/verdicts";
  const Clock::time_point run_end_ = Clock::now() + plan_.time_limit;
  Clock::time_point step_end_;
  const actions::ChangedFile* file_ = nullptr;  // The one in hand, during `each: changed`.
  Result result_;
};

}  // namespace

Result run_plan(const Plan& plan, const Init& init) {
  return Steps(plan, init).run();
}

}  // namespace runner::worker
