// Unsaved work is renamed before Git writes anything, and removed only once its content is in the new file, so a crash
// at any point leaves it on the disk.
#include "runner/project/checkout.hpp"

#include <set>

#include <fmt/core.h>

#include "runner/git/command.hpp"
#include "runner/os/error.hpp"
#include "runner/os/files.hpp"
#include "runner/project/queries.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view submodule_mode = "160000";

class Checkout {
 public:
  Checkout(const Project& project, const Workbench& workbench, const Move& move)
      : project_(project), workbench_(workbench), move_(move), root_(project.root()) {}

  std::vector<Conflict> run() && {
    try {
      clear_the_way();
      switch_files();
    } catch (const std::exception&) {
      put_back();
      throw;
    }
    std::erase_if(set_aside_, [&](const Conflict& conflict) { return rejoin(conflict); });
    return std::move(set_aside_);
  }

 private:
  fs::file_type type_of(const std::string& path) const { return fs::symlink_status(root_ / path).type(); }

  void clear_the_way() {
    const auto listed = fields_of(project_.git({"ls-files", "-z", "--modified"}));
    edited_.insert(listed.begin(), listed.end());
    for (const auto& [path, version] : move_.to) {
      if (version.mode != submodule_mode) clear(path);
    }
    for (const auto& [path, version] : move_.from) {
      if (version.mode != submodule_mode && !move_.to.contains(path) && edited_.contains(path)) clear(path);
    }
  }

  // Sets aside what is unsaved at `path`, or stands where one of its folders must be.
  void clear(const std::string& path) {
    for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      const std::string folder = path.substr(0, slash);
      if (type_of(folder) == fs::file_type::directory) continue;
      if (move_.to.contains(path) && is_unsaved(folder)) set_aside(folder);
      return;
    }
    if (is_unsaved(path)) set_aside(path);
  }

  bool is_unsaved(const std::string& path) const {
    if (!is_on_disk(project_, path)) return false;
    if (move_.from.contains(path)) return edited_.contains(path);
    return type_of(path) != fs::file_type::directory ||
           !project_.git({"ls-files", "--others", "--modified", "--", path}).empty();
  }

  void set_aside(const std::string& path) {
    std::string mine = name_for_mine(path, [&](const std::string& name) {
      return occupies(move_.to, name) || occupies(move_.from, name) || edited_.contains(name) ||
             is_on_disk(project_, name);
    });
    fs::rename(root_ / path, root_ / mine);
    set_aside_.push_back({path, std::move(mine)});
  }

  void switch_files() const {
    // A failed download would end the checkout halfway, with files missing that the next save takes as deleted.
    const os::Finished switched =
        project_.try_git({"-c", "lfs.skipDownloadErrors=true", "checkout", "--quiet", "--no-overwrite-ignore",
                          "--no-recurse-submodules", "-B", move_.branch, move_.commit, "--"});
    // A failing post-checkout hook sets the status of a checkout that is complete.
    if (switched.ok() || commit_of(project_, "HEAD") == move_.commit) return;
    throw Error(fmt::format("cannot bring the hub's files into {}: {}", root_.string(), git::words_of(switched)),
                "Save your work with `runner save`, then try again.");
  }

  void put_back() const {
    for (const auto& [path, mine] : set_aside_) {
      std::error_code ignored;
      if (!is_on_disk(project_, path)) fs::rename(root_ / mine, root_ / path, ignored);
    }
  }

  // Removes a `.mine` file that equals the new file, or whose edits can go into it.
  bool rejoin(const Conflict& conflict) const {
    const auto& [path, mine] = conflict;
    if (type_of(path) != fs::file_type::regular || type_of(mine) != fs::file_type::regular) return false;
    const auto base = move_.from.find(path), now = move_.to.find(path);
    if (base != move_.from.end() && now != move_.to.end() && base->second.id == now->second.id) {
      // The hub changed only its mode.
      fs::permissions(root_ / mine, fs::status(root_ / path).permissions());
      fs::rename(root_ / mine, root_ / path);
      return true;
    }
    const bool same = fs::file_size(root_ / path) == fs::file_size(root_ / mine) &&
                      os::read_file(root_ / path) == os::read_file(root_ / mine);
    const bool kept =
        same || (base != move_.from.end() && workbench_.combine_into_working_file(path, base->second, mine));
    return kept && fs::remove(root_ / mine);
  }

  const Project& project_;
  const Workbench& workbench_;
  const Move& move_;
  const fs::path& root_;
  std::set<std::string> edited_;
  std::vector<Conflict> set_aside_;
};

}  // namespace

bool is_on_disk(const Project& project, const std::string& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(project.root() / path, ignored));
}

std::vector<Conflict> check_out(const Project& project, const Workbench& workbench, const Move& move) {
  return Checkout(project, workbench, move).run();
}

}  // namespace runner::project
