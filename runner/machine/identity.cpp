#include "runner/machine/identity.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "actions/action.hpp"
#include "runner/os/error.hpp"
#include "runner/os/files.hpp"
#include "runner/os/host.hpp"
#include "runner/os/lock.hpp"
#include "runner/os/token.hpp"

namespace runner::machine {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int settings_version = 1;

// Null where the file is missing or damaged.
Json settings_in(const fs::path& file) {
  if (!fs::is_regular_file(file)) return {};
  Json settings = Json::parse(os::read_file(file), nullptr, false);
  if (!settings.is_object()) return {};
  const Json version = settings.value("version", Json());
  if (version.is_number_integer() && version > settings_version) {
    throw Error(fmt::format("the machine's settings in {} have format {}, and this runner knows {}", file.string(),
                            version.dump(), settings_version),
                "Install the newest runner on this machine.");
  }
  const Json id = settings.value("id", Json());
  const bool has_id = id.is_string() && os::is_token(id.get<std::string>());
  return has_id && settings.value("name", Json("")).is_string() ? settings : Json();
}

void check_name(const std::string& name) {
  if (std::ranges::count(actions::places_to_run, name) > 0) {
    throw UsageError(fmt::format("a machine cannot be named {}, which has a meaning of its own in `runs-on`", name));
  }
  if (name.starts_with(' ') || name.ends_with(' '))
    throw UsageError("a machine's name cannot begin or end with a blank");
  if (std::ranges::any_of(name, [](unsigned char byte) { return byte < ' ' || byte == '<' || byte == '>'; })) {
    throw UsageError("a machine's name cannot hold <, > or control characters");
  }
}

}  // namespace

Identity load_identity(const fs::path& file, const fs::path& copy, const std::string& name) {
  check_name(name);
  const os::FolderLock lock(file.parent_path());
  const Json stored = settings_in(file);
  const Json copied = settings_in(copy);
  // The copy never stands in for a missing file: CI jobs that share a cache must not share an id.
  const bool is_damaged = stored.is_null() && fs::exists(file);
  Json settings = is_damaged ? copied : stored;
  if (settings.is_null()) settings = {{"version", settings_version}, {"id", os::random_token()}};
  if (!name.empty()) settings["name"] = name;
  const Identity identity{settings.at("id"), settings.value("name", os::host_name())};

  if (is_damaged) {
    fmt::print(stderr, "warning: {} was damaged and is made anew; this machine's name is {}\n", file.string(),
               identity.name);
  }
  if (settings != stored) os::write_file(file, settings.dump(2) + '\n');
  if (settings != copied) os::write_file(copy, settings.dump(2) + '\n');
  return identity;
}

}  // namespace runner::machine
