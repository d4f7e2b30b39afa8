#include "lodchain/listings.hpp"

#include <algorithm>

namespace lodchain {

namespace fs = std::filesystem;

std::span<const std::string> Listings::starting_with(const fs::path& folder, const std::string& prefix) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = folders_.try_emplace(folder);
  std::vector<std::string>& names = entry->second;
  if (is_new) {
    std::error_code absent;
    for (const auto& file : fs::directory_iterator(folder / ".", absent)) names.push_back(file.path().filename());
    std::ranges::sort(names);
  }
  const auto first = std::ranges::lower_bound(names, prefix);
  return {first, std::find_if(first, names.end(), [&](const std::string& name) { return !name.starts_with(prefix); })};
}

}  // namespace lodchain
