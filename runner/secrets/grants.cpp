#include "runner/secrets/grants.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "actions/glob.hpp"
#include "runner/os/error.hpp"
#include "runner/os/files.hpp"
#include "runner/os/lock.hpp"
#include "runner/os/token.hpp"
#include "runner/os/user_folders.hpp"

namespace runner::secrets {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grant, name, action_file, branches, value)

namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;
// The clone's config names its file, so that another project that is later cloned to the same path inherits nothing.
constexpr const char* config_key = "runner.grants";

std::optional<fs::path> file_of(const project::Project& project) {
  const auto id = project.ask_git({"config", "--local", "--get", config_key});
  if (!id || !os::is_token(*id)) return std::nullopt;
  return grants_folder() / (*id + ".json");
}

fs::path new_file_for(const project::Project& project) {
  const std::string id = os::random_token() + os::random_token();
  project.git({"config", "--local", config_key, id});
  return grants_folder() / (id + ".json");
}

// Globs ignore case, but protecting `main` does not protect `Main`. Private-use characters have no case.
std::string with_case_kept(std::string_view text) {
  std::string kept;
  for (const unsigned char byte : text) {
    if (byte >= 0x80 || (byte >= 'A' && byte <= 'Z')) {
      kept += {'\xee', static_cast<char>(0x80 + (byte / 64)), static_cast<char>(0x80 + (byte % 64))};
    } else {
      kept += static_cast<char>(byte);
    }
  }
  return kept;
}

}  // namespace

bool Grant::covers(std::string_view branch, std::string_view default_branch) const {
  if (branches.empty()) return branch == default_branch;
  std::vector<std::string> patterns(branches.size());
  std::ranges::transform(branches, patterns.begin(), with_case_kept);
  return actions::GlobList(std::move(patterns)).matches(with_case_kept(branch));
}

fs::path grants_folder() {
  return os::state_folder() / "secrets";
}

std::vector<Grant> load_grants(const project::Project& project) {
  const auto file = file_of(project);
  if (!file || !fs::exists(*file)) return {};
  try {
    const auto stored = nlohmann::json::parse(os::read_file(*file));
    if (stored.at("version").get<int>() <= format_version) return stored.at("grants");
  } catch (const nlohmann::json::exception&) {
    // The parser's own words would quote the file.
    throw Error(fmt::format("the secrets in {} are damaged", file->string()), "Delete the file, and set them again.");
  }
  throw Error(fmt::format("a newer runner wrote the secrets in {}", file->string()), "Upgrade runner.");
}

void edit_grants(const project::Project& project, const std::function<void(std::vector<Grant>&)>& edit) {
  const os::FolderLock lock(grants_folder());
  // Keeps others out while the file does not have its own mode yet.
  fs::permissions(grants_folder(), fs::perms::owner_all);
  std::vector<Grant> grants = load_grants(project);
  edit(grants);
  std::string text;
  try {
    text = nlohmann::json{{"version", format_version}, {"grants", grants}}.dump(2) + '\n';
  } catch (const nlohmann::json::type_error&) {
    throw Error("a secret must be UTF-8 text", "Encode it with `base64`, and decode it in the step.");
  }
  const auto known = file_of(project);
  const fs::path file = known ? *known : new_file_for(project);
  os::write_file(file, text);
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace runner::secrets
