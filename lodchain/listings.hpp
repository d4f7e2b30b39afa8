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

 private:
  std::mutex mutex_;
  std::map<std::filesystem::path, std::vector<std::string>> folders_;
};

}  // namespace lodchain
