#include "runner/machine/identity.hpp"

#include <algorithm>
#include <random>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runner/os/error.hpp"
#include "runner/os/files.hpp"
#include "runner/os/host.hpp"
#include "runner/os/lock.hpp"

namespace runner::machine {
namespace {

constexpr int kSettingsVersion = 1;

void check_name(const std::string& name) {
  if (name == "maker" || name == "team" || name == "hosted") {
    throw UsageError(fmt::format("a machine cannot be named {}, which has a meaning of its own in `runs-on`", name));
  }
  if (name.starts_with(' ') || name.ends_with(' '))
    throw UsageError("a machine's name cannot begin or end with a blank");
  if (std::ranges::any_of(name, [](unsigned char byte) { return byte < ' ' || byte == '<' || byte == '>'; })) {
    throw UsageError("a machine's name cannot hold <, > or control characters");
  }
}

}  // namespace

std::string random_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

Identity load_identity(const std::filesystem::path& file, const std::string& name) {
  check_name(name);
  const os::FolderLock lock(file.parent_path());
  try {
    const auto stored = std::filesystem::exists(file) ? nlohmann::json::parse(os::read_file(file)) : nlohmann::json{};
    auto settings = stored.is_null() ? nlohmann::json{{"version", kSettingsVersion}, {"id", random_token()}} : stored;
    if (!name.empty()) settings["name"] = name;
    if (settings != stored) os::write_file(file, settings.dump(2) + '\n');
    return {settings.at("id"), settings.value("name", os::host_name())};
  } catch (const nlohmann::json::exception& problem) {
    throw Error(fmt::format("cannot use this machine's settings in {}: {}", file.string(), problem.what()),
                "Mend the file, or delete it and choose the machine's name again.");
  }
}

}  // namespace runner::machine
