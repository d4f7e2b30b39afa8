#include "runner/project/config.hpp"

#include <algorithm>
#include <ranges>
#include <sstream>

namespace runner::project {

Config::Config(const std::string& listing) {
  std::istringstream fields(listing);
  for (std::string scope, entry; std::getline(fields, scope, '\0') && std::getline(fields, entry, '\0');) {
    const auto split = entry.find('\n');
    entries_.push_back({scope, entry.substr(0, split), split == std::string::npos ? "true" : entry.substr(split + 1)});
  }
}

std::optional<std::string> Config::get(std::string_view key) const {
  for (const Entry& entry : entries_ | std::views::reverse) {
    if (entry.key == key) return entry.value;
  }
  return std::nullopt;
}

std::vector<std::string> Config::remotes() const {
  constexpr std::string_view section_prefix = "remote.";
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    const std::size_t end = entry.key.rfind('.');
    if (!entry.key.starts_with(section_prefix) || end < section_prefix.size()) continue;
    std::string name = entry.key.substr(section_prefix.size(), end - section_prefix.size());
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace runner::project
