#include <algorithm>
#include <ranges>

#include "runner/cli/commands.hpp"
#include "runner/cli/output.hpp"
#include "runner/machine/runs.hpp"
#include "runner/scheduling/results.hpp"

namespace runner::cli {
namespace {

using actions::ProjectPath;
using State = scheduling::Results::State;

class Explainer {
 public:
  Explainer(machine::Client& client, const std::string& branch)
      : ledger_(client.ledger()),
        snapshot_(client.snapshot(ledger_)),
        plan_(snapshot_, branch),
        open_(machine::list_runs(client, 0)) {}

  // A line for each action that has to do with the file.
  std::vector<std::string> explain(const ProjectPath& path) const {
    std::vector<std::string> lines;
    const ledger::Run* writer =
        at_tip(path).is_file() ? snapshot_.writer_at(plan_.tip(), {path, {}, at_tip(path)}) : nullptr;
    if (writer != nullptr)
      lines.push_back(fmt::format("It is an output of {}, from run {}.", writer->action_file, writer->number));
    if (writer != nullptr && plan_.action(writer->action_file) != nullptr &&
        plan_.action(writer->action_file)->has_script()) {
      for (const ledger::DueFile& file : writer->files) {
        const std::string prospect = prospect_of(file.path, *plan_.action(writer->action_file));
        if (!prospect.empty())
          lines.push_back(fmt::format("It may be out of date, since that run took {}. {}", file.path, prospect));
      }
    }
    for (const actions::ParsedAction& parsed : plan_.actions()) {
      const actions::Action* action = plan_.action(parsed.file);
      if (!parsed.action) lines.push_back(parsed.file + " has mistakes, and does not run: `runner check` shows them.");
      if (action == nullptr) continue;
      const bool is_own = writer != nullptr && writer->action_file == parsed.file;
      const bool is_taken = action->takes(path) && (!is_own || action->has_source(path));
      if (is_taken && writer != nullptr && !is_own && !action->heeds(writer->action_file)) {
        lines.push_back(fmt::format("{}: the outputs of {} do not set it off; `runner check` says more.", parsed.file,
                                    writer->action_file));
      } else if (is_taken) {
        lines.push_back(fmt::format("{}: {}", parsed.file, standing_of(path, *action)));
      }
      for (const ProjectPath& user : ledger_.users_of(path)) {
        if (!action->has_source(user) || !at_tip(user).is_file()) continue;
        const State state = state_of(user, *action);
        if (state.is_up_to_date() && at_tip(path).is_file() && action->may_make(user, path) &&
            !state.result->has_output({path, at_tip(path).id})) {
          lines.push_back(
              fmt::format("{}: it is left as it is, and does not follow {}: a person made or edited it, or it has a "
                          "format that is no longer asked for. Delete it if you do not need it.",
                          parsed.file, user));
        } else {
          lines.push_back(fmt::format("{}, for {}: {}", parsed.file, user, standing_of(user, *action)));
        }
      }
    }
    return lines;
  }

  git::Entry at_tip(const ProjectPath& path) const { return snapshot_.repository.entry(plan_.tip(), path); }

 private:
  State state_of(const ProjectPath& source, const actions::Action& action) const {
    return scheduling::Results(snapshot_.repository, ledger_, plan_.tip(), plan_.branch(), plan_.actions(), action)
        .state_of(source);
  }

  static std::string in_words(const State& state, const ProjectPath& source, bool is_there,
                              const actions::Action& action) {
    const int run = state.result != nullptr ? state.result->run : 0;
    switch (state.cause) {
      using enum State::Cause;
      case up_to_date:
        if (!is_there) return "up to date: the hub has neither it nor outputs of it.";
        return fmt::format("up to date: run {} made {} of this file, these settings and its side files.{}", run,
                           counted(state.result->outputs.size(), "output"),
                           state.result->warning.empty() ? "" : " It needs attention: " + state.result->warning);
      case output_lacking:
        return fmt::format(
            "out of date: {} is not what run {} made of this version. A run brings that back, unless a person edited "
            "it.",
            state.file, run);
      case output_left:
        return fmt::format("out of date: {} is left over{}.", state.file,
                           is_there ? "" : ", and the file itself is gone");
      case output_writable:
        return fmt::format("out of date: `needs.write` now covers {}.", state.file);
      case input_changed:
        return fmt::format("out of date: {} has changed since run {}.", state.file, run);
      case settings_changed:
        return fmt::format("out of date: run {} had the settings {}, and now they are {}.", run, state.result->settings,
                           action.settings_for(source));
      case source_changed:
        return fmt::format("out of date: it has changed since run {}.", run);
      case conflict:
        return fmt::format("in conflict: {} also writes {}, with other settings.", state.rival->file, state.file);
      default:
        return "out of date: no run has made its outputs from this version.";
    }
  }

  // What the queue holds for the file. Empty if nothing.
  std::string prospect_of(const ProjectPath& path, const actions::Action& action) const {
    for (const ledger::Run& run : open_) {
      if (!run.is_open() || run.branch != plan_.branch() || run.action_file != action.file || run.file(path) == nullptr)
        continue;
      return run.status == ledger::Status::running
                 ? fmt::format("Run {} is at work on it, on {}.", run.number, run.machine)
                 : fmt::format("Its run {}.", run.reason);
    }
    const std::vector<ledger::DueFile>& waiting = plan_.progress().at(action.file).waiting;
    const auto failed = std::ranges::find(waiting, path, &ledger::DueFile::path);
    if (failed == waiting.end()) return "";
    return fmt::format(
        "It failed in run {0}: `runner runs log {0}` says why. It runs again when it or the action changes, or with "
        "`runner runs retry {0}`.",
        failed->failed_in);
  }

  std::string standing_of(const ProjectPath& path, const actions::Action& action) const {
    const std::string prospect = prospect_of(path, action);
    const std::string by_hand =
        fmt::format("Nothing is queued: `runner runs add {}` runs it.", shell_word(action.file));
    if (action.has_source(path)) {
      const State state = state_of(path, action);
      const std::string next =
          prospect.empty() && !state.is_up_to_date() && state.rival == nullptr ? by_hand : prospect;
      return in_words(state, path, at_tip(path).is_file(), action) + (next.empty() ? "" : " " + next);
    }
    if (!prospect.empty()) return "out of date. " + prospect;
    for (const ledger::BlobOfRun& version : ledger_.history(path).taken | std::views::reverse) {
      const ledger::Run* run = version.blob == at_tip(path).id ? ledger_.run(version.run) : nullptr;
      if (run != nullptr && run->action_file == action.file)
        return fmt::format("up to date: run {} took it as it is now.", run->number);
    }
    return "no run has taken it as it is now. " + by_hand;
  }

  const ledger::Ledger ledger_;
  const scheduling::Snapshot snapshot_;
  const scheduling::Plan plan_;
  const std::vector<ledger::Run> open_;
};

}  // namespace

int runs_why(const RunsWhyOptions& options) {
  machine::Client client(project::Project::around(options.in));
  const ProjectPath path = client.project().path_of(options.file);
  const std::optional<std::string> branch = client.project().branch();
  if (!branch) throw Error("the project is on no branch", "Switch to one with `git switch`.");
  if (std::filesystem::is_directory(client.project().root() / path))
    throw UsageError(shown(options.file) + " is a folder", "Name a file in it.");
  client.refresh();
  const Explainer explainer(client, *branch);
  const git::Id pushed = explainer.at_tip(path).id;
  const git::Id here = client.project().ask_git({"hash-object", "--", path.str()}).value_or("");
  if (pushed.empty() && here.empty() && client.ledger().history(path).taken.empty()) {
    throw Error(fmt::format("neither your folder nor the hub has a file {}", shown(path)));
  }
  fmt::print("{} on the hub's {}:\n", shown(path), shown(*branch));
  std::vector<std::string> lines = pushed.empty() && client.ledger().history(path).taken.empty()
                                       ? std::vector<std::string>()
                                       : explainer.explain(path);
  if (pushed.empty() && !here.empty()) {
    lines.emplace_back(
        "The hub does not have your file. Runs work on what it has: `runner save` and `runner push` send it.");
  } else if (lines.empty()) {
    lines.emplace_back("No action takes it: see `on.push.paths` in the action files.");
  } else if (here != pushed) {
    lines.emplace_back(
        "Your folder differs from the hub in this file: `runner sync` brings the hub's, and `runner save` and `runner "
        "push` send yours.");
  }
  for (const std::string& line : lines) fmt::print("  {}\n", printable(line));
  return 0;
}

}  // namespace runner::cli
