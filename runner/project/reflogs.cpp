// Reading a clone's reflogs, which tell what it made and pushed.
#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>
#include <sstream>

#include "runner/os/os.hpp"
#include "runner/project/project.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;
using Visit = std::function<void(const ReflogEntry&)>;
constexpr auto nowhere = std::string_view::npos;

std::int64_t number_in(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// A line reads "OLD NEW NAME <EMAIL> TIME ZONE\tMESSAGE".
void read_line(std::string_view ref, std::string_view line, const Visit& visit) {
  const std::size_t id_size = line.find(' ');
  const std::size_t email_end = line.find("> ");
  if (email_end == nowhere || email_end <= 2 * id_size) return;
  const std::size_t tab = line.find('\t', email_end);
  visit({ref, line.substr(id_size + 1, id_size), number_in(line.substr(email_end + 2)),
         tab == nowhere ? "" : line.substr(tab + 1)});
}

void read_log(const fs::path& file, const std::string& ref, const Visit& visit) {
  const std::string text = os::try_read_file(file).value_or("");
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line.begin(), line.end());
  for (const std::string_view line : lines | std::views::reverse) read_line(ref, line, visit);
}

void read_logs_under(const fs::path& logs, const std::string& folder, const Visit& visit) {
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(logs / folder, gone)) {
    const std::string ref = folder / entry.path().filename();
    entry.is_directory(gone) ? read_logs_under(logs, ref, visit) : read_log(entry.path(), ref, visit);
  }
}

void ask_git(const Project& project, const Visit& visit) {
  std::istringstream lines(project.git({"log", "--walk-reflogs", "--all", "--no-show-signature", "--encoding=UTF-8",
                                        "--date=unix", "--format=%H %gD %gs"}));
  for (std::string commit, selector, message; lines >> commit >> selector && std::getline(lines, message);) {
    const std::size_t brace = selector.rfind("@{");
    if (brace == nowhere) continue;
    visit({selector.substr(0, brace), commit, number_in(selector.substr(brace + 2)), message.erase(0, 1)});
  }
}

}  // namespace

// A reflog's message reads "COMMAND: DETAIL".
bool tells_of_new_commit(std::string_view message) {
  const std::string_view command = message.substr(0, message.find(": "));
  const std::string_view detail = message.substr(command.size());
  if (command.starts_with("commit")) return true;
  if (command == "cherry-pick" || command == "revert" || command == "am") return detail != ": fast-forward";
  if (!command.starts_with("merge") && !command.starts_with("pull") && !command.starts_with("rebase")) return false;
  constexpr std::array rebase_steps{"(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(merge)", "(continue)"};
  return message.contains(": Merge made by") ||
         std::ranges::any_of(rebase_steps, [&](const char* step) { return command.ends_with(step); });
}

void read_reflogs(const Project& project, const Visit& visit) {
  const fs::path folder = project.common_git_folder();
  // Git loads the commit of every entry, so it is asked only where the logs are not plain files.
  if (fs::exists(folder / "reftable")) return ask_git(project, visit);
  read_logs_under(folder / "logs", "", visit);
  std::error_code none;
  for (const fs::directory_entry& worktree : fs::directory_iterator(folder / "worktrees", none)) {
    read_log(worktree.path() / "logs/HEAD", "worktrees" / worktree.path().filename() / "HEAD", visit);
  }
}

}  // namespace runner::project
