#include "runner/ledger/ledger.hpp"

#include <algorithm>
#include <ranges>

#include "runner/ledger/format.hpp"
#include "runner/text.hpp"

namespace runner::ledger {
namespace {

std::string version_key(const git::Id& before, const git::Id& after) {
  return after.empty() ? "-" + before : after;
}

}  // namespace

Ledger::Ledger(git::Repository& repository, git::Id commit) : repository_(repository), commit_(std::move(commit)) {
  if (is_new()) return;
  const git::Entry entry = repository_.entry(commit_, summary_file);
  summary_ = decode<Summary>(entry.is_file() ? repository_.blob(entry.id) : "", summary_file);
  if (summary_.version == 1) note_handled_commits();
}

const Run* Ledger::run(int number) const {
  if (number <= 0) return nullptr;
  const Run& found = load(runs_, run_file(number, json_ending));
  return found.number == number ? &found : nullptr;
}

std::vector<Run> Ledger::open_runs() const {
  std::vector<Run> open;
  for (const int number : summary_.open_runs) {
    if (const Run* found = run(number)) open.push_back(*found);
  }
  return open;
}

int Ledger::put(Run run) {
  if (run.number == 0) run.number = ++summary_.last_run;
  const int number = run.number;
  std::erase(summary_.open_runs, number);
  if (run.is_open()) summary_.open_runs.insert(std::ranges::lower_bound(summary_.open_runs, number), number);
  if (run.status == Status::succeeded || run.status == Status::failed) remember_files(run);
  const std::string file = run_file(number, json_ending);
  runs_[file] = std::move(run);
  edited_.insert(file);
  return number;
}

void Ledger::remember_files(const Run& run) {
  const auto note_use = [&](const ProjectPath& used, const ProjectPath& user) {
    if (std::ranges::binary_search(history(used).side_file_of, user)) return;
    std::vector<ProjectPath>& users = edit_history(used).side_file_of;
    users.insert(std::ranges::lower_bound(users, user), user);
  };
  for (const DueFile& file : run.files) {
    if (file.failed_in == 0) edit_history(file.path).taken.push_back({file.blob, run.number});
    grown_.insert(file.path);
    for (const ProjectPath& input : file.side_files) note_use(ProjectPath(lower_case(input)), file.path);
  }
  for (const Output& output : run.outputs) {
    edit_history(output.path).written.push_back({version_key(output.before, output.after), run.number});
    grown_.insert(output.path);
  }
  for (const auto& [source, result] : run.results) {
    for (const FileVersion& output : result.outputs) note_use(output.path, source);
    const auto facts = [](const Result& one) {
      return std::tie(one.settings, one.source, one.inputs, one.outputs, one.action_file);
    };
    std::vector<Result>& results = edit_history(source).results;
    std::erase_if(results, [&](const Result& old) { return facts(old) == facts(result); });
    results.push_back(result);
  }
}

std::string Ledger::log(int number) const {
  const git::Entry entry = repository_.entry(commit_, run_file(number, log_ending));
  return entry.is_file() ? repository_.blob(entry.id) : "";
}

void Ledger::put_log(int number, std::string_view text) {
  logs_[run_file(number, log_ending)] = repository_.write_blob(text);
}

void Ledger::forget(int number, const std::string& notice) {
  const std::string file = run_file(number, json_ending);
  Run& run = load(runs_, file);
  if (!run.reason.empty()) run.reason = notice;
  // The machine of a cancelled run may not have stopped yet, and would still hand in its log.
  run.lease = {};
  edited_.insert(file);
  put_log(number, notice + '\n');
  summary_.commits = commits_per_history;
}

std::vector<std::string> Ledger::branches() const {
  std::vector<std::string> names;
  for (const std::string& name : repository_.names(commit_, "branches")) {
    if (name.ends_with(json_ending)) names.push_back(branch_of_file(name));
  }
  return names;
}

const BranchProgress& Ledger::progress(const std::string& branch) const {
  return load(branches_, branch_file(branch));
}

git::Id Ledger::progress_version(const std::string& branch) const {
  return repository_.entry(commit_, branch_file(branch)).id;
}

void Ledger::put_progress(const std::string& branch, BranchProgress progress) {
  const std::string file = branch_file(branch);
  branches_[file] = std::move(progress);
  edited_.insert(file);
}

const FileHistory& Ledger::history(const ProjectPath& path) const {
  static const FileHistory no_history;
  const FileHistories& histories = load_histories(history_file(path));
  const auto found = histories.find(path);
  return found != histories.end() ? found->second : no_history;
}

FileHistory& Ledger::edit_history(const ProjectPath& path) {
  const std::string file = history_file(path);
  edited_.insert(file);
  return load_histories(file)[path];
}

int Ledger::writer_of(const ProjectPath& path, const git::Id& before, const git::Id& after) const {
  const std::string key = version_key(before, after);
  for (const BlobOfRun& version : history(path).written | std::views::reverse) {
    if (version.blob == key) return version.run;
  }
  return 0;
}

std::set<ProjectPath> Ledger::users_of(const ProjectPath& path) const {
  std::set<ProjectPath> users;
  for (const ProjectPath& key : {path, ProjectPath(lower_case(path))})
    users.insert(history(key).side_file_of.begin(), history(key).side_file_of.end());
  return users;
}

git::Id Ledger::write(const std::string& message, const git::Person& author) {
  upgrade();
  git::NewCommit commit{.base = commit_, .message = message, .author = author, .committer = author};
  if (!is_new() && summary_.commits < commits_per_history) commit.parents = {commit_};
  summary_.commits = commit.parents.empty() ? 1 : summary_.commits + 1;

  const auto store = [&](const std::string& file, const auto& record) {
    commit.edits.push_back({ProjectPath(file), {repository_.write_blob(encode(record)), git::Mode::file}});
  };
  store(summary_file, summary_);
  for (const std::string& file : edited_) {
    if (runs_.contains(file)) {
      store(file, runs_.at(file));
    } else if (histories_.contains(file)) {
      store(file, histories_.at(file));
    } else if (!branches_.at(file).empty()) {
      store(file, branches_.at(file));
    } else {
      removed_.insert(file);
    }
  }
  for (const std::string& file : removed_) {
    if (repository_.entry(commit_, file).is_file()) commit.edits.push_back({ProjectPath(file), {}});
  }
  for (const auto& [file, blob] : logs_) commit.edits.push_back({ProjectPath(file), {blob, git::Mode::file}});
  return repository_.write_commit(commit);
}

}  // namespace runner::ledger
