#include <algorithm>
#include <cstdio>
#include <future>
#include <optional>

#include <fmt/ranges.h>

#include "runner/cli/commands.hpp"
#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/machine/inputs.hpp"
#include "runner/os/os.hpp"
#include "runner/project/action_files.hpp"
#include "runner/sandbox/sandbox.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/text.hpp"
#include "runner/workspace/working_files.hpp"
#include "runner/workspace/workspace.hpp"

namespace runner::cli {
namespace {

namespace fs = std::filesystem;

void print_now(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

// A project's folder in the cache, which one try at a time has to itself and finds empty.
class TryFolder {
 public:
  explicit TryFolder(const fs::path& project)
      : path_(os::cache_folder() / "tries" / fmt::format("{:08x}", static_cast<std::uint32_t>(hash_value(project)))) {
    if (os::FolderLock::is_held(path_)) print_now("Waiting for another `runner run` in this project to end\n");
    lock_.emplace(path_);
    fs::permissions(path_, fs::perms::owner_all);
    os::remove_tree(outputs());
    os::remove_tree(path_ / "run");
    fs::create_directories(scratch());
  }
  ~TryFolder() { os::remove_tree(path_ / "run"); }

  fs::path workspace() const { return path_ / "run/workspace"; }
  fs::path scratch() const { return path_ / "run/scratch"; }
  fs::path outputs() const { return path_ / "outputs"; }

 private:
  fs::path path_;
  std::optional<os::FolderLock> lock_;
};

std::vector<fs::path> clone_and_hub(const project::Project& project) {
  std::vector<fs::path> folders{project.root()};
  const project::Config config = project.config();
  if (!config.get(fmt::format("remote.{}.url", project.remote(config)))) return folders;
  if (const auto hub = git::git_folder_at(project.hub_url(config))) folders.push_back(*hub);
  return folders;
}

std::vector<workspace::Difference> outputs_of(const workspace::Workspace& workspace,
                                              const workspace::WorkingFiles& working, const actions::Action& action,
                                              const secrets::Mask& mask, std::span<const steps::FileResult> results) {
  auto survey = workspace.survey(action, std::bind_front(&workspace::WorkingFiles::has, &working), results, mask);
  for (const auto& note : survey.notes) fmt::print("{}\n", note);
  // The steps may have remade a file that they could not read.
  std::erase_if(survey.differences, [&](const auto& difference) {
    return difference.kind == actions::Kind::changed && working.holds(difference, workspace.read(difference.path));
  });
  survey.refuse_unwritable(action);
  if (survey.faults.empty()) return std::move(survey.differences);
  throw Error(fmt::format("{}", fmt::join(survey.faults, "\n")), "A real run would fail, and save nothing.");
}

void keep_copies(const std::vector<workspace::Difference>& outputs, const TryFolder& folder) {
  for (const auto& output : outputs) {
    if (output.kind == actions::Kind::deleted) continue;
    const auto copy = folder.outputs() / output.path;
    fs::create_directories(copy.parent_path());
    fs::copy_file(folder.workspace() / output.path, copy);
    fs::permissions(copy, fs::perms(output.executable ? 0755 : 0644));
  }
}

void report(const std::vector<workspace::Difference>& outputs, const std::string& message, const TryFolder& folder) {
  if (outputs.empty()) return print_now("\nNo file changed, so a real run would make no save.\n");
  fmt::print("\nA real run would save \"{}\":\n", message);
  for (const auto& output : outputs) fmt::print("  {:8}{}\n", actions::name_of(output.kind), shown(output.path));
  if (fs::exists(folder.outputs())) fmt::print("Copies are in {}\n", folder.outputs().string());
  print_now("Your folder is unchanged.\n");
}

}  // namespace

int run(const RunOptions& options) {
  auto sandbox_trial = std::async(std::launch::async, sandbox::require_sandbox);
  const auto project = project::Project::around(options.in);
  const auto parsed = project::load_actions(project);
  const auto& action = project::find_action(parsed, options.action);
  workspace::WorkingFiles working(project);
  const auto files = working.choose(action, options.files);
  const actions::Variables granted = secrets::for_working_folder(project, action);
  const secrets::Mask mask(granted);
  sandbox_trial.get();

  const TryFolder folder(project.root());
  workspace::Workspace workspace(folder.workspace());
  for (const auto& path : working.fill(workspace, action)) {
    print_now(fmt::format("{} is a link or is not a plain file, so the steps do not get it\n", shown(path)));
  }
  if (files.empty()) {
    throw Error(fmt::format("no file matches {}", fmt::join(action.paths.patterns(), ", ")),
                "Add one to the project. If Git ignores it, name it after the action.");
  }

  // The workspace has all that may be read.
  const auto answer = [&](const worker::Query& query) -> worker::Reply {
    const auto path =
        query.kind == worker::Query::Kind::file ? working.find(actions::ProjectPath(query.path)) : std::nullopt;
    if (!path) return {};
    return action.may_read(*path) ? worker::Reply{worker::Reply::Status::given, *path} : machine::outside_read(*path);
  };
  const auto outcome = sandbox::run_steps({action, files, workspace.folder(), folder.scratch(), clone_and_hub(project),
                                           options.share_network, granted, options.limits, answer},
                                          print_now, {});
  if (!outcome.failure.empty()) throw Error(outcome.failure, "A real run would fail, and save nothing.");
  if (!outcome.postponed.empty())
    fmt::print("The time was up, so a second run would take {}\n", counted(outcome.postponed.size(), "file"));
  const auto outputs = outputs_of(workspace, working, action, mask, outcome.results);
  keep_copies(outputs, folder);
  const std::size_t count = std::ranges::count_if(files, std::bind_front(&actions::Action::counts, &action));
  report(outputs, mask.conceal(sandbox::save_message(action, outcome, count - outcome.postponed.size())), folder);
  if (const std::string failure = sandbox::failure_of_files(outcome.results); !failure.empty()) throw Error(failure);
  return 0;
}

}  // namespace runner::cli
