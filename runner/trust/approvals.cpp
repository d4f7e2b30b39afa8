#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/trust/trust.hpp"

namespace runner::trust {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Approval, version, branch, commit)

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int format_version = 1;

fs::path file_of(const std::string& machine_id) {
  return approvals_folder() / (machine_id + ".json");
}

}  // namespace

fs::path approvals_folder() {
  return os::state_folder() / "trust";
}

std::vector<Approval> load_approvals(const std::string& machine_id) {
  const fs::path file = file_of(machine_id);
  if (!fs::exists(file)) return {};
  try {
    const Json stored = Json::parse(os::read_file(file));
    if (stored.at("version").get<int>() <= format_version) return stored.at("approvals");
  } catch (const Json::exception&) {
    return {};
  }
  throw Error(fmt::format("a newer runner wrote the approvals in {}", file.string()), "Upgrade runner.");
}

void edit_approvals(const std::string& machine_id, const std::function<void(std::vector<Approval>&)>& edit) {
  const os::FolderLock lock(approvals_folder());
  fs::permissions(approvals_folder(), fs::perms::owner_all);
  std::vector<Approval> approvals = load_approvals(machine_id);
  edit(approvals);
  const Json stored{{"version", format_version}, {"approvals", approvals}};
  // A branch's name need not be UTF-8.
  os::write_file(file_of(machine_id), stored.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace runner::trust
