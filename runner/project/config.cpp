// A clone's Git settings, with its remotes' URLs and its object format.
#include <algorithm>
#include <ranges>
#include <sstream>

#include <fmt/core.h>

#include "runner/project/project.hpp"
#include "runner/text.hpp"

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

std::vector<std::string> urls_of(const Config& config, std::string_view remote, std::string_view key) {
  const std::string wanted = fmt::format("remote.{}.{}", remote, key);
  std::vector<std::string> urls;
  for (const Config::Entry& entry : config.entries()) {
    if (entry.key != wanted) continue;
    // An empty value discards those before it.
    entry.value.empty() ? urls.clear() : urls.push_back(entry.value);
  }
  return urls;
}

std::optional<std::string> rewritten(const Config& config, const std::string& url, std::string_view rule) {
  constexpr std::string_view section = "url.";
  std::optional<std::string> result;
  std::size_t longest = 0;
  for (const auto& [scope, key, prefix] : config.entries()) {
    const std::size_t dot = key.rfind('.');
    if (!key.starts_with(section) || dot < section.size() || key.substr(dot + 1) != rule) continue;
    if (!url.starts_with(prefix) || (result && prefix.size() <= longest)) continue;
    longest = prefix.size();
    result = key.substr(section.size(), dot - section.size()) + url.substr(longest);
  }
  return result;
}

void require_sha1(const Project& project, const Config& config) {
  if (config.get("extensions.objectformat").value_or("sha1") == "sha1") return;
  const std::string old = shell_word(project.root().string() + "-sha256.git");
  std::vector<std::string> steps{"cd " + shell_word(project.root().string())};
  const bool has_lfs = std::filesystem::exists(project.common_git_folder() / "lfs/objects");
  if (has_lfs && !config.remotes().empty()) steps.emplace_back("git lfs fetch --all");
  steps.push_back("mv -T .git " + old);
  steps.push_back(
      fmt::format("git init {} --initial-branch={}", readable_format, shell_word(project.branch().value_or("main"))));
  steps.push_back(fmt::format(
      "git --git-dir={} fast-export --branches --tags --signed-tags=strip --reencode=no | git fast-import --quiet",
      old));
  if (has_lfs) steps.push_back(fmt::format("cp -R {}/lfs .git/ && git lfs install --local", old));
  steps.emplace_back("git reset --quiet");

  std::string cure =
      "These commands convert it, with its saves and your unsaved work, and keep the old data beside it:";
  for (const std::string& step : steps) cure += "\n  " + step + (&step == &steps.back() ? "" : " &&");
  throw Error(fmt::format("{} names its saves by SHA-256, which runner cannot read", project.root().string()),
              cure + "\nThen `runner link` it to a new hub, which your team clones afresh.");
}

Error sha256_hub() {
  return Error("the hub names its saves by SHA-256, which runner cannot read",
               "Give `runner link DIR URL` another: an empty folder, or a new repository on your host with the object "
               "format SHA-1.\nTo keep the saves that this hub has, clone it: `runner init` in the clone shows how to "
               "convert them.");
}

void refuse_other_hash(const Project& project, const os::Finished& transfer) {
  if (!transfer.errors.contains("mismatched algorithms") && !transfer.errors.contains("repository's hash algorithm")) {
    return;
  }
  require_sha1(project, project.config());
  throw sha256_hub();
}

}  // namespace runner::project
