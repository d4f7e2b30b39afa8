#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "runner/workspace/workspace.hpp"

namespace runner::workspace {

// Keeps an action's workspace between runs, so that a large one is not written anew each time. A workspace moves by a
// rename, so no two runs ever have the same one, and a crash leaves it in the run's own folder.
class Shelf {
 public:
  // `key` names the project and the action. The caller removes `run_folder`, on the same disk as `shelf`.
  Shelf(std::filesystem::path shelf, std::string_view key, std::filesystem::path run_folder);

  // The kept workspace, or an empty one. Holds the shelf to its limits. Call `keep_only` on it first.
  std::unique_ptr<Workspace> take(const std::filesystem::path& folder) const;
  // Keeps the workspace if that is worth while, within the same limits. No process may be at work in it.
  void put_back(Workspace& workspace) const noexcept;

 private:
  void keep(Workspace& workspace) const;
  void drop_old_and_surplus() const;

  std::filesystem::path shelf_;
  std::filesystem::path place_;
  std::filesystem::path run_folder_;
};

}  // namespace runner::workspace
