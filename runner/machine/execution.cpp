#include "runner/machine/execution.hpp"

#include <algorithm>

#include "runner/git/pack.hpp"
#include "runner/machine/inputs.hpp"
#include "runner/scheduling/results.hpp"
#include "runner/text.hpp"

namespace runner::machine {
namespace {

using ledger::Status;
using steps::FileResult;
using State = scheduling::Results::State;

constexpr std::uintmax_t no_room = 64 << 10, little_room = std::uintmax_t{1} << 30;

void note_stop(ledger::Run& run) {
  run.status = Status::superseded;
  run.reason = fmt::format("{} was switched off during the run", run.machine);
}

// A step may miss that a write failed, or make room again as it ends. Its words alone could be about anything.
bool ran_out_of_room(const RunFolder& folder, bool is_said) {
  return os::room_in(folder.path()) < (is_said ? little_room : no_room);
}

std::string with_bare_line_feeds(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t at = 0; (at = text.find("\r\n")) != std::string_view::npos; text.remove_prefix(at + 1)) {
    result += text.substr(0, at);
  }
  return result += text;
}

// Gives a step's version of a file the line ends that the commit's `.gitattributes` asks for. Text that differs
// from the commit's only by CRLF becomes the commit's own, as it would under `core.autocrlf`; no machine's settings
// are read, so that all of them save the same.
void settle_line_ends(const git::Repository& repository, const git::Id& commit, const ProjectPath& path,
                      std::string& bytes) {
  if (!bytes.contains("\r\n")) return;
  const std::optional<std::string> rule = repository.attribute(commit, path, "text");
  if (rule == "false") return;

  const git::Entry saved = repository.entry(commit, path);
  const std::string before = saved.is_file() ? repository.blob(saved.id) : "";
  if (before == bytes) return;
  std::string bare = with_bare_line_feeds(bytes);
  const bool is_called_text = rule == "true" || (!rule && repository.attribute(commit, path, "eol"));
  // Git's guess: a NUL or a lone CR means binary, and a file that was saved with CRLF stays so.
  const bool is_text = !bare.contains('\0') && !bare.contains('\r');
  if (is_called_text || (is_text && (before == bare || (rule == "auto" && !before.contains("\r\n"))))) {
    bytes = std::move(bare);
  }
}

class Execution {
 public:
  Execution(FinishedRun& finished, const actions::Action& action, const RunFolder& folder, const RunContext& context,
            const std::stop_token& stop)
      : finished_(finished), run_(finished.run), action_(action), folder_(folder), context_(context), stop_(stop) {}
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution() {
    // After an error, the disk must stay as it is until the cause has been told.
    if (std::uncaught_exceptions() == 0) cache_.put_back(workspace_);
  }

  void perform(bool& ran_out_of_disk) {
    const std::vector<actions::ChangedFile> files = files_for_steps();
    sandbox::Outcome outcome = files.empty() ? sandbox::Outcome() : run_steps(files);
    ran_out_of_disk = outcome.ran_out_of_disk;
    if (outcome.was_stopped) return note_stop(run_);
    if (ran_out_of_room(folder_, heard_of_full_disk_ || os::tells_of_full_disk(outcome.failure)))
      return give_up(finished_, Fault::full_disk);
    if (!outcome.failure.empty()) return fail(finished_, outcome.failure);
    for (FileResult& result : outcome.results) {
      if (run_.file(result.path) != nullptr) made_[result.path] = result;
    }
    if (!collect_outputs(outcome.results) || (context_.uploads && !upload())) return;
    conclude(outcome);
  }

 private:
  // The others fail without a step, or have a result that can be reused.
  std::vector<actions::ChangedFile> files_for_steps() {
    std::vector<actions::ChangedFile> files;
    std::map<ProjectPath, const ledger::Result*> known;
    for (const ledger::DueFile& file : run_.files) {
      const State state = action_.has_source(file.path) ? results_.state_of(file.path) : State();
      if (repository_.entry(run_.commit, file.path).mode == git::Mode::link) {
        fail_file(file.path, fmt::format("{} is a link, and no run follows one: save the file itself", file.path));
      } else if (state.cause == State::Cause::conflict) {
        fail_file(file.path,
                  fmt::format("{} also writes {}, with other settings than {}: take {} out of the `paths` of one",
                              state.rival->file, shown(state.file), action_.file, shown(file.path)));
      } else if (state.can_reuse() && !file.is_asked && !action_.has_script()) {
        known[file.path] = state.result;
      }
    }
    reuse(known);
    for (const ledger::DueFile& file : run_.files) {
      if (!made_.contains(file.path)) files.push_back({file.path, file.kind});
    }
    return files;
  }

  void fail_file(const ProjectPath& path, const std::string& cause) {
    made_[path] = {.path = path, .failure = printable(cause)};
    run_.results.erase(path);
    folder_.note(cause);
  }

  void reuse(const std::map<ProjectPath, const ledger::Result*>& known) {
    std::map<ProjectPath, std::vector<git::Edit>> possible;
    hub::Lfs::Files pointers;
    // The hub may have dropped an output along with its branch, and `.gitattributes` may have changed.
    const auto can_be_saved = [&](const git::Edit& edit) {
      if (edit.entry.id.empty() || edit.entry.id == repository_.entry(run_.commit, edit.path).id) return true;
      if (!repository_.has_object(edit.entry.id)) return false;
      const bool is_small = repository_.blob_size(edit.entry.id) <= git::LfsPointer::longest_text;
      const auto pointer = is_small ? git::LfsPointer::parse(repository_.blob(edit.entry.id)) : std::nullopt;
      if (pointer) pointers[edit.path] = *pointer;
      return pointer.has_value() == lfs_.takes(repository_, edit.path);
    };
    for (const ledger::DueFile& file : run_.files) lfs_.learn_from(file.path);
    for (const auto& [source, result] : known) {
      const auto edits = results_.edits_to_reuse(source, *result);
      if (edits && std::ranges::all_of(*edits, can_be_saved)) possible[source] = *edits;
    }
    const auto unavailable = lfs_.download(pointers);
    for (const auto& [source, edits] : possible) {
      if (std::ranges::any_of(edits, [&](const git::Edit& edit) { return unavailable.contains(edit.path); })) continue;
      const ledger::Result& result = run_.results[source] = *known.at(source);
      FileResult& made =
          made_[source] = {.path = source, .warning = printable(result.warning), .scores = result.scores};
      for (const ledger::FileVersion& input : result.inputs) made.inputs.push_back(input.path);
      for (const git::Edit& edit : edits) saved_[edit.path] = edit.entry;
      folder_.note(fmt::format("{}: reused what run {} made of the same file and settings", source, result.run));
      if (!made.warning.empty()) folder_.note(fmt::format("warning: {}: {}", source, made.warning));
    }
  }

  sandbox::Outcome run_steps(const std::vector<actions::ChangedFile>& files) {
    Inputs inputs(repository_, lfs_, ledger_, run_.commit, action_, workspace_,
                  [this](std::string_view line) { folder_.note(line); });
    if (action_.has_script()) {
      inputs.give_all();
      cache_.seal(workspace_);
    } else {
      std::vector<ProjectPath> paths(files.size());
      std::ranges::transform(files, paths.begin(), &actions::ChangedFile::path);
      inputs.give(paths);
    }
    const sandbox::Request request{action_,
                                   files,
                                   workspace_.folder(),
                                   folder_.path() / "scratch",
                                   context_.hidden,
                                   context_.share_network,
                                   context_.secrets,
                                   context_.limits,
                                   std::bind_front(&Inputs::answer, &inputs)};
    std::filesystem::create_directory(request.scratch);
    const auto log = [this](std::string_view text) {
      heard_of_full_disk_ |= os::tells_of_full_disk(text);
      folder_.log(text);
    };
    return sandbox::run_steps(request, log, stop_);
  }

  std::map<ProjectPath, git::Id> store(const std::vector<workspace::Difference>& differences) {
    constexpr std::size_t fewest_for_a_pack = 16;
    std::optional<git::PackWriter> pack;
    if (differences.size() >= fewest_for_a_pack) pack.emplace(repository_.folder());
    std::map<ProjectPath, git::Id> blobs;
    for (const workspace::Difference& difference : differences) blobs[difference.path];
    git::in_parallel(repository_, differences, [&](git::Repository& repository, const workspace::Difference& file) {
      if (file.kind == actions::Kind::deleted) return;
      std::string bytes = workspace_.read(file.path);
      if (lfs_.takes(repository, file.path)) {
        blobs.at(file.path) = lfs_.store(repository, file.path, bytes);
      } else {
        settle_line_ends(repository, run_.commit, file.path, bytes);
        blobs.at(file.path) = pack ? pack->add(bytes) : repository.write_blob(bytes);
      }
    });
    if (pack) pack->finish();
    return blobs;
  }

  // False where the run has failed.
  bool collect_outputs(std::span<const FileResult> results) {
    const auto entry = [this](const ProjectPath& path) { return repository_.entry(run_.commit, path); };
    workspace::Survey survey = workspace_.survey(
        action_, [&](const ProjectPath& path) { return !entry(path).id.empty(); }, results,
        secrets::Mask(context_.secrets));
    for (const std::string& note : survey.notes) folder_.note(note);
    const std::map<ProjectPath, git::Id> blobs = store(survey.differences);
    std::erase_if(survey.differences, [&](const workspace::Difference& file) {
      const bool is_same = blobs.at(file.path) == entry(file.path).id;
      if (is_same && action_.may_write(file.path)) survey.rewritten.push_back(file.path);
      return is_same;
    });
    survey.refuse_unwritable(action_);
    for (const std::string& fault : survey.faults) folder_.note(fault);
    if (!survey.faults.empty()) fail(finished_, survey.faults.front());
    for (const auto& [path, kind, executable] : survey.differences) {
      saved_[path] = kind == actions::Kind::deleted
                         ? git::Entry()
                         : git::Entry{blobs.at(path), executable ? git::Mode::executable : git::Mode::file};
    }
    for (const ProjectPath& path : survey.rewritten) saved_[path] = entry(path);
    return survey.faults.empty();
  }

  // Spares the outputs that another user has locked. A source's others are saved, but nothing tells which of a script's
  // can do without the rest. False where the run has failed.
  bool upload() {
    std::vector<git::Edit> changes;
    for (const auto& [path, entry] : saved_) {
      if (entry.id != repository_.entry(run_.commit, path).id) changes.push_back({path, entry});
    }
    for (const auto& [path, owner] : lfs_.locked_by_others(changes)) {
      const std::string reason = fmt::format(
          "{} is locked by {} in Git LFS, so it stays as it was and is out of date. Once it is unlocked, use `runner "
          "runs retry {}`",
          shown(path), shown(owner), run_.number);
      const auto source = std::ranges::find_if(
          run_.files, [&](const ledger::DueFile& file) { return action_.may_make(file.path, path); });
      if (source == run_.files.end() || action_.has_script()) {
        folder_.note(reason);
        fail(finished_, reason);
        return false;
      }
      fail_file(source->path, reason);
      saved_.erase(path);
    }
    std::erase_if(changes, [&](const git::Edit& change) { return !saved_.contains(change.path); });
    lfs_.upload(changes);
    return true;
  }

  void conclude(sandbox::Outcome& outcome) {
    const auto is_postponed = [&](const ledger::DueFile& file) {
      return std::ranges::count(outcome.postponed, file.path) > 0;
    };
    std::ranges::copy_if(run_.files, std::back_inserter(run_.postponed), is_postponed);
    if (const std::size_t count = std::erase_if(run_.files, is_postponed); count > 0) {
      folder_.note(fmt::format("The time was up, so the next run takes {}", counted(count, "file")));
    }
    outcome.results.clear();
    run_.count = 0;
    for (ledger::DueFile& file : run_.files) {
      run_.count += action_.counts({file.path, file.kind}) ? 1 : 0;
      const auto made = made_.find(file.path);
      if (made == made_.end()) continue;
      const FileResult& result = outcome.results.emplace_back(made->second);
      file.side_files = result.inputs;
      if (!result.failure.empty()) {
        file.failed_in = run_.number;
      } else if (!run_.results.contains(file.path)) {
        (run_.results[file.path] = results_.record(result, saved_)).run = run_.number;
      }
    }
    for (const auto& [path, entry] : saved_) finished_.outputs.push_back({path, entry});
    run_.reason = sandbox::failure_of_files(outcome.results);
    if (!run_.reason.empty()) run_.status = Status::failed;
    if (run_.reason.empty())
      run_.reason = steps::advice_of(outcome.results.empty() ? outcome.reported : outcome.results);
    finished_.message = masked(sandbox::save_message(action_, outcome, run_.count));
  }

  FinishedRun& finished_;
  ledger::Run& run_;
  const actions::Action& action_;
  const RunFolder& folder_;
  const RunContext& context_;
  const std::stop_token& stop_;
  git::Repository repository_{context_.repository};
  const ledger::Ledger ledger_{repository_, context_.ledger};
  const std::vector<actions::ParsedAction> all_actions_ =
      git::actions_at(repository_, action_.built_in_steps().empty() ? git::Id() : run_.commit);
  const scheduling::Results results_{repository_, ledger_, run_.commit, run_.branch, all_actions_, action_};
  hub::Lfs lfs_{
      context_.hub, repository_, {run_.commit, run_.branch, context_.default_tip}, folder_.path() / "lfs.git", stop_};
  workspace::Cache cache_{os::cache_folder() / "workspaces",
                          fmt::format("{}\n{}", context_.repository.string(), action_.file), folder_.path()};
  workspace::Workspace workspace_{folder_.path() / "workspace", action_.has_script()
                                                                    ? cache_.take(folder_.path() / "workspace")
                                                                    : workspace::Workspace::Files()};
  std::map<ProjectPath, FileResult> made_;   // By source.
  std::map<ProjectPath, git::Entry> saved_;  // What the run leaves at each path that it wrote or deleted.
  bool heard_of_full_disk_ = false;
};

}  // namespace

void fail(FinishedRun& result, const std::string& reason) {
  result.run.status = Status::failed;
  result.run.reason = reason;
  result.outputs.clear();
  result.run.results.clear();
  for (ledger::DueFile& file : result.run.files) file.failed_in = result.run.number;
}

void give_up(FinishedRun& result, Fault fault) {
  result.fault = fault;
  result.outputs.clear();
  result.run.status = Status::superseded;
  result.run.reason = fault == Fault::full_disk ? fmt::format("the disk of {} is full", result.run.machine)
                                                : fmt::format("the cache of {} was damaged", result.run.machine);
}

FinishedRun execute(ledger::Run run, const actions::Action& action, const RunFolder& folder, const RunContext& context,
                    const std::stop_token& stop) {
  const secrets::Mask mask(context.secrets);
  FinishedRun result{.run = std::move(run)};
  result.run.status = Status::succeeded;
  bool was_short = false;
  try {
    Execution(result, action, folder, context, stop).perform(was_short);
  } catch (const hub::Outage& outage) {
    result.outputs.clear();
    result.run.status = Status::superseded;
    result.run.reason = outage.what();
    if (stop.stop_requested()) note_stop(result.run);
  } catch (const git::Damage& damage) {
    folder.note(damage.what());
    give_up(result, Fault::damaged_cache);
  } catch (const std::exception& problem) {
    const std::string reason = mask.conceal(problem.what());
    folder.note(reason);
    fail(result, reason);
    if (ran_out_of_room(folder, os::tells_of_full_disk(reason))) give_up(result, Fault::full_disk);
  }
  if (!folder.is_intact()) give_up(result, Fault::damaged_cache);
  // The record of the run needs room too.
  if (was_short || ran_out_of_room(folder, true)) folder.empty();
  // Steps that had gigabytes to use up are at fault themselves.
  if (was_short && os::room_in(folder.path()) < 2 * little_room) give_up(result, Fault::full_disk);
  // Several values can add up to a secret.
  result.message = mask.conceal(result.message);
  return result;
}

}  // namespace runner::machine
