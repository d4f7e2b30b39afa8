#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace runner::sandbox {

// What a sandbox sees of this machine: read-only, and at the same paths as outside.
class View {
 public:
  // The system, without the owner's home and `hidden`.
  explicit View(const std::vector<std::filesystem::path>& hidden);

  // Adds a file or folder and the links that lead to it, but never a private folder. Returns its real path if it
  // exists.
  std::optional<std::filesystem::path> show(const std::filesystem::path& path);
  bool shows(const std::filesystem::path& real_path) const;
  bool shows_any_of(const std::filesystem::path& real_folder) const;
  // Whether a folder is, or holds, the home or a hidden folder.
  bool is_private(const std::filesystem::path& real_path) const;

  std::vector<std::string> bubblewrap_arguments() const;
  // The files and folders that are shown with all they hold. A folder that holds a hidden one gives way to its entries.
  std::vector<std::filesystem::path> whole_parts() const;

 private:
  void add_whole_parts(const std::filesystem::path& path, std::vector<std::filesystem::path>& parts) const;
  std::optional<std::filesystem::path> resolve(const std::filesystem::path& path, int links_left);

  std::set<std::filesystem::path> private_;
  std::map<std::filesystem::path, bool> shown_;  // The innermost entry that holds a path decides.
  std::map<std::filesystem::path, std::filesystem::path> links_;
};

}  // namespace runner::sandbox
