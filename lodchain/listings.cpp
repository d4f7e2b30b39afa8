#include "lodchain/listings.hpp"

#include <algorithm>

#include "lodchain/text.hpp"

namespace lodchain {

namespace fs = std::filesystem;

Listings::Folder& Listings::listed(const fs::path& folder) {
  const auto [entry, is_new] = folders_.try_emplace(folder);
  if (!is_new) return entry->second;
  std::vector<std::string>& names = entry->second.names;
  std::error_code absent;
  for (const auto& file : fs::directory_iterator(folder / ".", absent)) names.push_back(file.path().filename());
  std::ranges::sort(names);
  return entry->second;
}

std::vector<std::string> Listings::starting_with(const fs::path& folder, const std::string& prefix) {
  const std::scoped_lock lock(mutex_);
  const std::vector<std::string>& names = listed(folder).names;
  const auto first = std::ranges::lower_bound(names, prefix);
  return {first, std::find_if(first, names.end(), [&](const std::string& name) { return !name.starts_with(prefix); })};
}

fs::path Listings::find(fs::path folder, const fs::path& relative) {
  for (const fs::path& part : relative) {
    std::error_code absent;
    folder /= fs::exists(folder / part, absent) ? part : fs::path(spelling_of(folder, part));
  }
  return folder.lexically_normal();
}

std::string Listings::spelling_of(const fs::path& folder, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  auto& [names, by_lower_case] = listed(folder);
  if (by_lower_case.empty()) {
    for (const std::string& each : names) by_lower_case.try_emplace(lower_case(each), each);
  }
  const auto found = by_lower_case.find(lower_case(name));
  return found == by_lower_case.end() ? name : std::string(found->second);
}

}  // namespace lodchain
