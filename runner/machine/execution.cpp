#include "runner/machine/execution.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>

#include <fmt/core.h>

#include "actions/message.hpp"
#include "runner/git/line_ends.hpp"
#include "runner/git/repository.hpp"
#include "runner/sandbox/sandbox.hpp"
#include "runner/scheduling/action_source.hpp"
#include "runner/workspace/verdict.hpp"
#include "runner/workspace/workspace.hpp"

namespace runner::machine {
namespace {

using End = sandbox::Outcome::End;
using ledger::Status;

class Execution {
 public:
  Execution(Result& result, const actions::Action& action, const RunFolder& folder, const Surroundings& surroundings)
      : result_(result),
        run_(result.run),
        action_(action),
        folder_(folder),
        surroundings_(surroundings),
        repository_(surroundings.repository),
        workspace_(folder.path() / "workspace") {}

  void perform(const std::stop_token& stop) {
    fill_workspace();
    const sandbox::Job job = make_job();
    if (job.files.empty()) return;
    std::filesystem::create_directory(job.scratch);
    const sandbox::Outcome outcome = sandbox::run_steps(job, [&](std::string_view text) { folder_.log(text); }, stop);

    if (outcome.end == End::stopped) {
      run_.status = Status::superseded;
      run_.reason = fmt::format("{} was switched off during the run", run_.machine);
    } else if (outcome.end == End::failed) {
      fail(result_, outcome.failure);
    } else {
      run_.count = outcome.count;
      note_files(outcome);
      collect_outputs();
      result_.message = sandbox::masked(actions::fill_message(action_.message, outcome.values, run_.count));
    }
  }

 private:
  workspace::InProject is_in_project() const {
    return [this](std::string_view path) { return !repository_.entry(run_.commit, std::string(path)).id.empty(); };
  }

  // Compressing files is most of what a run of many costs beside its steps. Each thread needs its own repository.
  void in_parallel(const auto& items, const auto& work) {
    constexpr std::size_t kItemsForAThread = 4;
    std::atomic<std::size_t> next = 0;
    const auto take_items = [&](git::Repository& repository) {
      for (std::size_t i = next++; i < items.size(); i = next++) work(repository, items[i]);
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 <
           std::min<std::size_t>(std::thread::hardware_concurrency(), items.size() / kItemsForAThread)) {
      helpers.push_back(std::async(std::launch::async, [&] {
        git::Repository own(surroundings_.repository);
        take_items(own);
      }));
    }
    take_items(repository_);
    for (std::future<void>& helper : helpers) helper.get();
  }

  void fill_workspace() {
    const auto enter = [&](std::string_view folder) {
      return action_.read.may_match_below(folder) || scheduling::leads_to_actions(folder);
    };
    for (const auto& [path, none, entry] : repository_.changes({}, run_.commit, enter)) {
      if (!action_.may_read(path) && !path.starts_with(scheduling::path_of_action(""))) continue;
      if (entry.mode == git::Mode::link) {
        folder_.note(fmt::format("{}: a link, which the steps do not get", path));
      } else {
        workspace_.add(path, repository_.blob(entry.id), entry.mode == git::Mode::executable);
      }
    }
  }

  sandbox::Job make_job() {
    sandbox::Job job{.action = action_,
                     .workspace = workspace_.folder(),
                     .scratch = folder_.path() / "scratch",
                     .hidden = surroundings_.hidden,
                     .share_network = surroundings_.share_network,
                     .is_in_project = is_in_project()};
    for (ledger::DueFile& file : run_.files) {
      if (repository_.entry(run_.commit, file.path).mode == git::Mode::link) {
        fail_file(file, fmt::format("{} is a link, and no run follows one: save the file itself", file.path));
      } else {
        job.files.push_back({file.path, file.kind});
      }
    }
    return job;
  }

  void fail_file(ledger::DueFile& file, const std::string& reason) {
    file.failed_in = run_.number;
    if (std::exchange(run_.status, Status::failed) != Status::failed) run_.reason = reason;
  }

  void note_files(const sandbox::Outcome& outcome) {
    const std::set<std::string> failed(outcome.failed_files.begin(), outcome.failed_files.end());
    for (ledger::DueFile& file : run_.files) {
      if (failed.contains(file.path)) fail_file(file, outcome.failure);
      if (const auto sides = outcome.side_files.find(file.path); sides != outcome.side_files.end()) {
        file.side_files = sides->second;
      }
    }
  }

  void collect_outputs() {
    workspace::Survey survey = workspace_.survey(action_, is_in_project());
    for (const std::string& note : survey.notes) folder_.note(note);

    std::map<std::string, git::Id> blobs;
    for (const workspace::Difference& difference : survey.differences) blobs[difference.path];
    in_parallel(survey.differences, [&](git::Repository& repository, const workspace::Difference& difference) {
      if (difference.kind == actions::Kind::deleted) return;
      blobs.at(difference.path) =
          git::store_file(repository, run_.commit, difference.path, workspace_.read(difference.path));
    });
    std::erase_if(survey.differences, [&](const workspace::Difference& difference) {
      return blobs.at(difference.path) == repository_.entry(run_.commit, difference.path).id;
    });

    const workspace::Verdict verdict = workspace::judge(survey, action_);
    for (const std::string& fault : verdict.faults) folder_.note(fault);
    if (!verdict.faults.empty()) return fail(result_, verdict.faults.front());
    for (const auto& [path, kind, executable] : verdict.outputs) {
      result_.outputs.push_back({path, {blobs[path], executable ? git::Mode::executable : git::Mode::file}});
    }
  }

  Result& result_;
  ledger::Run& run_;
  const actions::Action& action_;
  const RunFolder& folder_;
  const Surroundings& surroundings_;
  git::Repository repository_;
  workspace::Workspace workspace_;
};

}  // namespace

void fail(Result& result, const std::string& reason) {
  result.run.status = Status::failed;
  result.run.reason = reason;
  result.outputs.clear();
  for (ledger::DueFile& file : result.run.files) file.failed_in = result.run.number;
}

Result execute(ledger::Run run, const actions::Action& action, const RunFolder& folder,
               const Surroundings& surroundings, const std::stop_token& stop) {
  Result result{.run = std::move(run)};
  result.run.status = Status::succeeded;
  try {
    Execution(result, action, folder, surroundings).perform(stop);
  } catch (const std::exception& problem) {
    folder.note(problem.what());
    fail(result, problem.what());
  }
  return result;
}

}  // namespace runner::machine
