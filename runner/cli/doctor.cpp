#include <array>
#include <functional>
#include <sstream>

#include <fmt/core.h>

#include "runner/cli/commands.hpp"
#include "runner/cli/output.hpp"
#include "runner/doctor/checks.hpp"
#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/project/action_files.hpp"
#include "runner/project/checks.hpp"

namespace runner::cli {
namespace {

using doctor::Finding;
using Verdict = Finding::Verdict;

class Examination {
 public:
  // Prints what the check finds. False if it fails.
  bool examine(const std::string& subject, const std::function<Finding()>& check) {
    Finding finding;
    try {
      const os::StatusLine status("checking " + subject);
      finding = check();
    } catch (const Error& failure) {
      finding = {Verdict::failed, failure.what(), failure.cure()};
    } catch (const std::filesystem::filesystem_error& failure) {
      finding = {Verdict::failed, fmt::format("{}: {}", failure.path1().string(), failure.code().message()),
                 "See that you may write there. XDG_CACHE_HOME and XDG_STATE_HOME move runner's folders."};
    }
    print(subject, finding);
    failures_ += finding.verdict == Verdict::failed ? 1 : 0;
    return finding.verdict != Verdict::failed;
  }

  std::size_t failures() const { return failures_; }

 private:
  static void print(const std::string& subject, const Finding& finding) {
    constexpr std::array verdict_labels{std::pair(os::Tone::good, "ok     "), std::pair(os::Tone::warning, "warning"),
                                        std::pair(os::Tone::bad, "failed ")};
    const auto [tone, label] = verdict_labels.at(std::to_underlying(finding.verdict));
    std::string margin = fmt::format("{}  {}: ", painted(tone, label), painted(os::Tone::strong, printable(subject)));
    std::istringstream lines(finding.text + '\n' + finding.cure);
    for (std::string line; std::getline(lines, line); margin = std::string(9, ' ')) {
      if (!line.empty()) fmt::print("{}{}\n", margin, printable(line));
    }
    std::fflush(stdout);
  }

  std::size_t failures_ = 0;
};

// Outside any project there is still the machine to examine, unless a folder was named.
std::optional<project::Project> project_around(const std::filesystem::path& in, Examination& examination) {
  try {
    return project::Project::around(in);
  } catch (const Error& failure) {
    if (!in.empty() || dynamic_cast<const project::NoProject*>(&failure) == nullptr) {
      examination.examine("Project", [&] { return Finding{Verdict::failed, failure.what(), failure.cure()}; });
    }
    return std::nullopt;
  }
}

void examine_project(const project::Project& project, const std::filesystem::path& in, Examination& examination) {
  examination.examine("Project", [&] { return doctor::check_clone(project); });
  if (examination.examine("Hub", [&] { return doctor::check_hub(project); })) {
    examination.examine("Machines", [&] { return doctor::check_machines(project); });
  }
  const auto files = project::load_actions(project, true);
  for (const actions::ParsedAction& parsed : files) {
    examination.examine("Action " + parsed.file, [&] { return doctor::check_action(project, parsed); });
  }
  for (const Error& link : find_links_in_reach(project, files)) {
    examination.examine("Files", [&] { return Finding{Verdict::warning, link.what(), link.cure()}; });
  }
  if (!files.empty()) return;
  examination.examine("Actions", [&] {
    return Finding{Verdict::warning, "there are none, so a push sets nothing off",
                   fmt::format("`{} --template roblox` adds one.", command_line("init", in))};
  });
}

}  // namespace

int diagnose(const ProjectOptions& options) {
  Examination examination;
  examination.examine("Installation", doctor::check_installation);
  const bool has_git = examination.examine("Git", doctor::check_git);
  const auto project = has_git ? project_around(options.in, examination) : std::nullopt;
  if (has_git) examination.examine("Git LFS", [&] { return doctor::check_lfs(project ? &*project : nullptr); });
  if (examination.examine("Sandbox", doctor::check_sandbox)) examination.examine("Network", doctor::check_network);
  if (project) examine_project(*project, options.in, examination);

  if (examination.failures() > 0) {
    fmt::print("\n{} failed. Mend what is named above, and run this again.\n",
               counted(examination.failures(), "check"));
    return 1;
  }
  fmt::print("\n{}\n", project
                           ? "No check failed."
                           : "No check failed. This folder is in no project: `runner doctor DIR` checks one too, and "
                             "`runner init DIR --template roblox` makes one.");
  return 0;
}

}  // namespace runner::cli
