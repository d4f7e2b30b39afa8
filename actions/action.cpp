#include "actions/action.hpp"

#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "actions/text.hpp"

namespace actions {
namespace {

constexpr std::array<std::string_view, 3> kind_names{"added", "changed", "deleted"};

// The path as some collaborator's disk would read it: Windows takes `\` for a folder's end and drops a name's final
// dots, blanks and `:stream`; macOS skips zero-width characters.
std::string as_any_disk_reads(std::string_view path) {
  std::u32string letters = decode(path);
  std::ranges::replace(letters, U'\\', U'/');
  std::erase_if(letters, [](char32_t letter) {
    return (letter >= 0x200C && letter <= 0x200F) || (letter >= 0x202A && letter <= 0x202E) ||
           (letter >= 0x206A && letter <= 0x206F) || letter == 0xFEFF;
  });
  std::string plain;
  for (std::u32string_view name : split<char32_t>(letters, '/')) {
    name = name.substr(0, name.find(':'));
    name = name.substr(0, name.find_last_not_of(U". ") + 1);
    if (!name.empty()) plain += (plain.empty() ? "" : "/") + encode(name);
  }
  return plain;
}

}  // namespace

std::string_view name_of(Kind kind) {
  return kind_names.at(static_cast<std::size_t>(kind));
}

std::optional<Kind> kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kind_names, name);
  if (found == kind_names.end()) return std::nullopt;
  return static_cast<Kind>(found - kind_names.begin());
}

bool Action::runs_on_branch(std::string_view branch) const {
  return !branches || branches->matches(branch);
}

bool Action::watches(std::string_view path) const {
  return paths.matches(path);
}

bool Action::may_read(std::string_view path) const {
  return (path.starts_with(actions_folder) && path.substr(actions_folder.size()).starts_with('/')) ||
         read.matches(path);
}

bool Action::may_write(std::string_view path) const {
  return write.matches(path) && !is_protected(path);
}

bool Action::has_script() const {
  return std::ranges::any_of(steps, [](const Step& step) { return step.uses == nullptr; });
}

bool Action::heeds(std::string_view writer_file) const {
  return connected.contains(stem_of(writer_file)) == has_script();
}

std::vector<const Step*> Action::built_in_steps() const {
  std::vector<const Step*> found;
  for (const Step& step : steps) {
    if (step.uses != nullptr) found.push_back(&step);
  }
  return found;
}

bool Action::has_source(const ProjectPath& path) const {
  return std::ranges::any_of(built_in_steps(), [&](const Step* step) { return step->uses->takes(path); }) &&
         watches(path);
}

bool Action::takes(const ProjectPath& path) const {
  return has_script() ? watches(path) : has_source(path);
}

bool Action::counts(const ChangedFile& changed) const {
  return changed.kind != Kind::deleted && (built_in_steps().empty() || has_source(changed.path));
}

bool Action::may_make(const ProjectPath& source, const ProjectPath& path) const {
  return std::ranges::any_of(built_in_steps(), [&](const Step* step) { return step->uses->may_make(source, path); });
}

std::string Action::settings_for(const ProjectPath& source) const {
  std::string settings;
  for (const Step* step : built_in_steps())
    settings += fmt::format("{}({})", step->uses->name(), text_of(step->values_for(source)));
  return settings;
}

bool ProjectPath::is_safe() const {
  const auto is_bad = [](std::string_view name) {
    return name.empty() || name == "." || name == ".." || folded(name) == U".git";
  };
  return !text_.contains('\0') && std::ranges::none_of(split<char>(text_, '/'), is_bad);
}

std::string stem_of(std::string_view file) {
  return std::string(file.substr(0, file.rfind('.')));
}

bool is_protected(std::string_view path) {
  // Each also as a folder. Names with `~1` are Windows' short forms.
  static const GlobList protected_paths({
      "**/{.interlinked,interl~1,.git,git~1}{,/**}",
      "**/.{gitattributes,gitignore,gitmodules,lfsconfig,mailmap}{,/**}",
      ".{github,gitlab,gitea,forgejo,circleci,buildkite,woodpecker,builds,azure-pipelines}{,/**}",
      "{.gitlab-ci,.travis,.drone,.woodpecker,.cirrus,.build,.appveyor,appveyor}.{yml,yaml}{,/**}",
      "{{azure,.azure,bitbucket}-pipelines.{yml,yaml},Jenkinsfile}{,/**}",
  });
  return protected_paths.matches(as_any_disk_reads(path));
}

bool is_action_file(std::string_view path) {
  // Names that start with a dot are editors' locks and macOS's `._` files.
  static const GlobList action_files({fmt::format("{}/[!.]*.{{yml,yaml}}", actions_folder)});
  return path.starts_with(actions_folder) && action_files.matches(path);
}

}  // namespace actions
