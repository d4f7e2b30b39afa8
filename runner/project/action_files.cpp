#include "runner/project/action_files.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "runner/os/error.hpp"
#include "runner/os/files.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

actions::ParsedAction load_action(const fs::directory_entry& entry) {
  const std::string file = entry.path().filename();
  if (entry.is_symlink()) {
    return actions::refuse_action(file, "an action file cannot be a link", "Put a copy of the file in its place.");
  }
  if (entry.file_size() > actions::max_action_bytes) return actions::refuse_oversized_action(file);
  return actions::parse_action(file, os::read_file(entry.path()));
}

void warn_of_shared_names(std::span<actions::ParsedAction> parsed) {
  std::map<std::string, std::string> file_by_name;
  for (actions::ParsedAction& one : parsed) {
    if (!one.action) continue;
    const auto [first, is_new] = file_by_name.emplace(one.action->name, one.file);
    if (is_new) continue;
    one.diagnostics.push_back({.severity = actions::Diagnostic::Severity::warning,
                               .file = fmt::format("{}/{}", actions::actions_folder, one.file),
                               .line = one.name_line,
                               .message = fmt::format("{} has the same name, `{}`", first->second, first->first),
                               .cure = "Rename one, so that their runs can be told apart."});
  }
}

bool is_named(const actions::ParsedAction& parsed, std::string_view name) {
  return parsed.file == name || fs::path(parsed.file).stem() == name ||
         (parsed.action && parsed.action->name == name) ||
         name.ends_with(fmt::format("{}/{}", actions::actions_folder, parsed.file));
}

std::string choices(std::span<const actions::ParsedAction> parsed) {
  if (parsed.empty()) return "This project has no actions. `runner init --template roblox` adds one.";
  std::string text = "Name one of these files:";
  for (const auto& one : parsed) {
    text += fmt::format("\n  {} ({})", one.file, one.action ? one.action->name : "has mistakes");
  }
  return text;
}

}  // namespace

std::vector<actions::ParsedAction> load_actions(const Project& project) {
  const fs::path folder = project.root() / actions::actions_folder;
  std::vector<actions::ParsedAction> parsed;
  if (!fs::is_directory(folder)) return parsed;
  std::set<fs::directory_entry> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!entry.is_symlink() && !entry.is_regular_file()) continue;
    if (actions::is_action_file(entry.path().lexically_relative(project.root()).generic_string())) {
      files.insert(entry);
    }
  }
  for (const auto& file : files) {
    if (parsed.size() == actions::max_actions) {
      parsed.push_back(actions::refuse_surplus_action(file.path().filename().native()));
      break;
    }
    parsed.push_back(load_action(file));
  }
  warn_of_shared_names(parsed);
  return parsed;
}

const actions::Action& find_action(std::span<const actions::ParsedAction> parsed, std::string_view name) {
  const auto named = [&](const actions::ParsedAction& one) { return is_named(one, name); };
  const auto count = std::ranges::count_if(parsed, named);
  if (count == 0) throw Error(fmt::format("there is no action `{}`", name), choices(parsed));
  if (count > 1) throw Error(fmt::format("{} actions are called `{}`", count, name), choices(parsed));
  const actions::ParsedAction& found = *std::ranges::find_if(parsed, named);
  if (found.action) return *found.action;
  std::string mistakes = fmt::format("{} has mistakes", found.file);
  for (const auto& diagnostic : found.diagnostics) mistakes += "\n" + describe(diagnostic);
  throw Error(mistakes);
}

}  // namespace runner::project
