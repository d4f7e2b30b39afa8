#include "runner/project/action_files.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "action_schema.hpp"
#include "actions/together.hpp"
#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/project/tree_merge.hpp"
#include "runner/steps/built_in_step.hpp"
#include "runner/text.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

actions::ParsedAction load_action(const fs::directory_entry& entry) {
  const std::string file = entry.path().filename();
  if (entry.is_symlink()) {
    return actions::refuse_action(file, "an action file cannot be a link", "Put a copy of the file in its place.");
  }
  if (entry.file_size() > actions::max_action_bytes) return actions::refuse_oversized_action(file);
  return actions::parse_action(file, os::read_file(entry.path()), steps::built_ins());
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

std::vector<actions::ParsedAction> load_actions(const Project& project, bool with_overlaps) {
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
  actions::connect(parsed);
  if (with_overlaps) actions::warn_of_overlaps(parsed);
  return parsed;
}

const actions::Action& find_action(std::span<const actions::ParsedAction> parsed, std::string_view name) {
  const auto named = [&](const actions::ParsedAction& one) { return one.is_called(name); };
  const auto count = std::ranges::count_if(parsed, named);
  if (count == 0) throw Error(fmt::format("there is no action `{}`", name), choices(parsed));
  if (count > 1) throw Error(fmt::format("{} actions are called `{}`", count, name), choices(parsed));
  const actions::ParsedAction& found = *std::ranges::find_if(parsed, named);
  if (found.action) return *found.action;
  std::string mistakes = fmt::format("{} has mistakes", found.file);
  for (const auto& diagnostic : found.diagnostics) mistakes += "\n" + describe(diagnostic);
  throw Error(mistakes);
}

std::string schema_text() {
  constexpr std::string_view opening = "\"properties\": {\n";
  std::string schema = action_schema;
  const std::size_t first = schema.find(opening, schema.find("\"settings\": {")) + opening.size();
  return schema.replace(first, schema.find("        \"overrides\"") - first,
                        actions::schema_of(steps::built_ins().front()->settings()));
}

bool is_as_init_wrote(const ProjectPath& path, const std::function<std::string()>& read) {
  const auto text = [&] { return replaced(read(), "\r\n", "\n"); };
  if (path == schema_file) return text() == schema_text();
  if (path == ".interlinked/actions/meshes.yml") return text() == roblox_action;
  return path == ".gitattributes" && replaced(replaced(text(), mesh_attributes, ""), level_attributes, "").empty();
}

}  // namespace runner::project
