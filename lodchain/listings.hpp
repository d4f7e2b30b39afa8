#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace lodchain {

// The names in each folder, read once however many meshes it holds. Safe to share between threads.
class Listings {
 public:
  std::span<const std::string> starting_with(const std::filesystem::path& folder, const std::string& prefix);
  // A name in the folder that is `name` in some letter case, or else `name`. Of several the first in order is taken,
  // so that the result is fixed.
  std::string spelling_of(const std::filesystem::path& folder, const std::string& name);

 private:
  struct Folder {
    std::vector<std::string> names;                         // Sorted.
    std::map<std::string, std::string_view> by_lower_case;  // Filled when it is first needed.
  };

  Folder& listed(const std::filesystem::path& folder);

  std::mutex mutex_;
  std::map<std::filesystem::path, Folder> folders_;
};

}  // namespace lodchain
