// One clone's grants on disk, with a copy beside them. A damaged file is mended, with a word on standard error.
#include <algorithm>
#include <optional>
#include <regex>
#include <spanstream>
#include <tuple>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "actions/glob.hpp"
#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/text.hpp"

namespace runner::secrets {
namespace {

namespace fs = std::filesystem;

// The clone's config names its file, so that another project that is later cloned to the same path inherits nothing.
constexpr const char* config_key = "runner.grants";

std::optional<fs::path> file_of(const project::Project& project) {
  const auto id = project.ask_git({"config", "--local", "--get", config_key});
  if (!id || !is_token(*id)) return std::nullopt;
  return grants_folder() / (*id + ".json");
}

fs::path new_file_for(const project::Project& project) {
  const std::string id = random_token() + random_token();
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

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grant, name, action_file, branches, value)

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int format_version = 1;

fs::path copy_of(const fs::path& file) {
  return fs::path(file).replace_extension("copy");
}

void write_private(const fs::path& file, std::string_view text) {
  // Keeps others out while the file does not have its own mode yet.
  fs::permissions(file.parent_path(), fs::perms::owner_all);
  os::write_file(file, text);
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
}

void write_grants_file(const fs::path& file, const std::vector<Grant>& grants) {
  std::string text;
  try {
    text = Json{{"version", format_version}, {"grants", grants}}.dump(2) + '\n';
  } catch (const Json::type_error&) {
    throw Error("a secret must be UTF-8 text", "Encode it with `base64`, and decode it in the step.");
  }
  write_private(copy_of(file), text);
  write_private(file, text);
}

// By its text, so that a damaged file of a newer format is not rewritten in this one.
void refuse_newer_format(const fs::path& file, const std::string& text) {
  static const std::regex version_field(R"("version"\s{0,9}:\s{0,9}(\d{1,9}))");
  if (std::smatch match; std::regex_search(text, match, version_field) && std::stoi(match[1]) > format_version) {
    throw Error(fmt::format("a newer runner wrote the secrets in {}", file.string()), "Upgrade runner.");
  }
}

// Throws for what is no grant.
Grant grant_in(const Json& stored) {
  Grant grant = stored;
  std::ignore = grant.covers({}, {});
  return grant;
}

// Absent if any of it is damaged.
std::optional<std::vector<Grant>> grants_in(const std::string& text) try {
  const Json stored = Json::parse(text);
  std::vector<Grant> grants;
  for (const Json& grant : stored.at("grants").get_ref<const Json::array_t&>()) grants.push_back(grant_in(grant));
  return grants;
} catch (const std::exception&) {
  return std::nullopt;
}

void add_unless_granted(std::vector<Grant>& grants, const Grant& grant) {
  if (std::ranges::count(grants, grant.key(), &Grant::key) == 0) grants.push_back(grant);
}

// Adds each grant that is still whole, and returns the rest of the text. Part of one is never used: without its
// branches it would cover others, and a value that was cut short would pass for the secret.
std::string salvage(std::string_view text, std::vector<Grant>& grants) {
  std::string rest;
  for (auto brace = text.find('{'); brace != std::string_view::npos; brace = text.find('{')) {
    rest += text.substr(0, brace);
    text.remove_prefix(brace);
    try {
      std::ispanstream stream(text);
      Json object;
      stream >> object;
      add_unless_granted(grants, grant_in(object));
      text.remove_prefix(stream.tellg());
    } catch (const std::exception&) {
      rest += '{';
      text.remove_prefix(1);
    }
  }
  return rest.append(text);
}

std::vector<Grant> mend(const fs::path& file, const std::string& text, const std::string& copy) {
  std::vector<Grant> grants;
  std::string rest = salvage(text, grants);
  rest += salvage(copy, grants);
  std::ranges::sort(grants, {}, &Grant::key);
  std::string loss;
  if (!grants_in(copy)) {
    loss = " Any other must be set again.";
    if (rest.contains("\"value\"")) {
      // It may be the owner's only copy of a value.
      const fs::path remains = fs::path(file).replace_extension("damaged");
      write_private(remains, os::try_read_file(remains).value_or("") + rest);
      loss += fmt::format(" What could not be read is in {}: delete that afterwards.", remains.string());
    }
  }
  write_grants_file(file, grants);
  os::print_line(fmt::format("warning: {} was damaged, and is mended with {}, which `runner secret list` shows.{}",
                             file.string(), counted(grants.size(), "grant"), loss),
                 stderr);
  return grants;
}

std::vector<Grant> read_grants_file(const fs::path& file) {
  if (!fs::exists(file)) {
    // Deleting the file takes every grant back.
    os::remove_tree(copy_of(file));
    return {};
  }
  const std::string text = os::read_file(file);
  const std::string copy = os::try_read_file(copy_of(file)).value_or("");
  refuse_newer_format(file, text);
  const auto grants = grants_in(text);
  if (!grants) {
    refuse_newer_format(file, copy);
    return mend(file, text, copy);
  }
  // An older release, or the owner, may have changed the file alone.
  if (copy != text && os::room_in(file.parent_path()) > 2 * text.size()) write_private(copy_of(file), text);
  return *grants;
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
  if (!file) return {};
  const os::FolderLock lock(grants_folder());
  return read_grants_file(*file);
}

void edit_grants(const project::Project& project, const std::function<void(std::vector<Grant>&)>& edit) {
  const os::FolderLock lock(grants_folder());
  const auto known = file_of(project);
  std::vector<Grant> grants = known ? read_grants_file(*known) : std::vector<Grant>();
  edit(grants);
  write_grants_file(known ? *known : new_file_for(project), grants);
}

}  // namespace runner::secrets
