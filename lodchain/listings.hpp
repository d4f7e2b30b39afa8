#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace lodchain {

// Finds the files around meshes, and reads each folder once however many it holds. Safe to share between threads.
// A caller whose files are not all on disk overrides it.
class Listings {
 public:
  virtual ~Listings() = default;

  // Names, in order.
  virtual std::vector<std::string> starting_with(const std::filesystem::path& folder, const std::string& prefix);
  // `relative` below `folder`, in the letter case that it has there, since makers' own disks ignore case.
  virtual std::filesystem::path find(std::filesystem::path folder, const std::filesystem::path& relative);

 private:
  // Of several the first in order is taken, so that the result is fixed. Where there is none, `name`.
  std::string spelling_of(const std::filesystem::path& folder, const std::string& name);

  struct Folder {
    std::vector<std::string> names;                         // Sorted.
    std::map<std::string, std::string_view> by_lower_case;  // Filled when it is first needed.
  };

  Folder& listed(const std::filesystem::path& folder);

  std::mutex mutex_;
  std::map<std::filesystem::path, Folder> folders_;
};

}  // namespace lodchain
