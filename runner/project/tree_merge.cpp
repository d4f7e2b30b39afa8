#include "runner/project/tree_merge.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>

#include <fmt/core.h>

#include "lodchain/ownership.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

bool is_nobodys_work(const ProjectPath& path, const ReadMine& read_mine) {
  const auto bytes = read_mine(path);
  if (!bytes || lodchain::is_generated(*bytes) || lodchain::has_conflict_markers(*bytes)) return true;
  return lodchain::is_companion(path.on_disk()) &&
         lodchain::is_generated(*bytes, read_mine(ProjectPath::of(lodchain::library_of(path.on_disk()))).value_or(""));
}

constexpr std::size_t longest_name = 255;

std::optional<Version> version_in(const Tree& tree, const ProjectPath& path) {
  const auto found = tree.find(path);
  return found == tree.end() ? std::nullopt : std::optional(found->second);
}

auto files_below(const Tree& tree, const ProjectPath& folder) {
  return std::ranges::subrange(tree.lower_bound(folder / ""),
                               tree.lower_bound(ProjectPath(folder.str() + static_cast<char>('/' + 1))));
}

class Merger {
 public:
  Merger(std::span<const Tree> bases, const Tree& mine, const Tree& hubs, const Combine& combine,
         const IsTaken& is_on_disk)
      : bases_(bases), mine_(mine), hubs_(hubs), combine_(combine), is_on_disk_(is_on_disk), merged_{hubs} {}

  MergedTree merge() && {
    for (const auto& [path, version] : mine_) merge_file(path);
    for (const auto& [path, version] : hubs_) {
      if (!mine_.contains(path)) merge_file(path);
    }
    separate_files_from_folders();
    return std::move(merged_);
  }

 private:
  void merge_file(const ProjectPath& path) {
    const auto mine = version_in(mine_, path);
    const auto hubs = version_in(hubs_, path);
    if (mine == hubs) return;
    const auto base = bases_.empty() ? std::nullopt : version_in(bases_.front(), path);
    if (std::ranges::all_of(bases_, [&](const Tree& other) { return version_in(other, path) == base; })) {
      if (mine == base) return;
      if (hubs == base) return set(path, mine);
      if (const auto both = base && mine && hubs ? combine_(path, *base, *mine, *hubs) : std::nullopt) {
        return set(path, both);
      }
    }
    const ProjectPath aside = mine ? free_name(path) : ProjectPath();
    if (mine) set(aside, mine);
    merged_.conflicts.push_back({path, aside});
  }

  // Where one side has a file and the other a folder, the hub's keeps the name.
  void separate_files_from_folders() {
    std::vector<ProjectPath> clashes;
    for (const auto& [path, version] : merged_.tree) {
      if (!files_below(merged_.tree, path).empty()) clashes.push_back(path);
    }
    for (const ProjectPath& path : clashes) {
      const auto below = files_below(merged_.tree, path);
      const Tree moved = hubs_.contains(path) ? Tree(below.begin(), below.end()) : Tree{*merged_.tree.find(path)};
      const ProjectPath aside = free_name(path);
      const auto renamed = [&](const ProjectPath& old) {
        return ProjectPath(aside.str() + old.str().substr(path.str().size()));
      };
      for (const auto& [old, version] : moved) {
        set(old, std::nullopt);
        set(renamed(old), version);
      }
      for (Conflict& earlier : merged_.conflicts) {
        if (moved.contains(earlier.mine)) earlier.mine = renamed(earlier.mine);
      }
      merged_.conflicts.push_back({path, aside});
    }
  }

  void set(const ProjectPath& path, const std::optional<Version>& version) {
    if (version) {
      merged_.tree[path] = *version;
    } else {
      merged_.tree.erase(path);
    }
  }

  ProjectPath free_name(const ProjectPath& path) const {
    return name_for_mine(path, [&](const ProjectPath& name) {
      return occupies(merged_.tree, name) || occupies(mine_, name) || occupies(hubs_, name) || is_on_disk_(name);
    });
  }

  std::span<const Tree> bases_;
  const Tree& mine_;
  const Tree& hubs_;
  const Combine& combine_;
  const IsTaken& is_on_disk_;
  MergedTree merged_;
};

}  // namespace

std::optional<std::string> chain_of(const ProjectPath& path) {
  const std::optional<fs::path> stem = lodchain::chain_of(path.on_disk());
  return stem ? std::optional(stem->string()) : std::nullopt;
}

std::set<ProjectPath> giving_way(const std::set<ProjectPath>& changed_here, const std::set<ProjectPath>& changed_on_hub,
                                 const ReadMine& read_mine) {
  std::map<std::string, std::set<fs::path>> formats_on_hub;
  for (const ProjectPath& path : changed_on_hub) {
    if (lodchain::is_level(path.on_disk()))
      formats_on_hub[chain_of(path).value_or("")].insert(path.on_disk().extension());
  }
  std::set<ProjectPath> paths;
  std::set<std::string> chains_with_level_left;
  for (const ProjectPath& path : changed_here) {
    if (!lodchain::is_level(path.on_disk())) continue;
    const std::string chain = chain_of(path).value_or("");
    // Levels in another format are another chain.
    const auto formats = formats_on_hub.find(chain);
    if (formats != formats_on_hub.end() && formats->second.contains(path.on_disk().extension()) &&
        is_nobodys_work(path, read_mine)) {
      paths.insert(path);
    } else {
      chains_with_level_left.insert(chain);
    }
  }
  for (const ProjectPath& path : changed_here) {
    if (!lodchain::is_companion(path.on_disk())) continue;
    const std::string chain = chain_of(path).value_or("");
    // A level that is left may need its materials.
    const bool is_outdated = formats_on_hub.contains(chain) && !chains_with_level_left.contains(chain);
    if ((is_outdated || changed_on_hub.contains(path)) && is_nobodys_work(path, read_mine)) paths.insert(path);
  }
  return paths;
}

bool occupies(const Tree& tree, const ProjectPath& path) {
  return tree.contains(path) || !files_below(tree, path).empty();
}

ProjectPath name_for_mine(const ProjectPath& file, const IsTaken& is_taken) {
  const std::string& path = file.str();
  const auto chain = chain_of(file);
  std::string ending = chain ? path.substr(chain->size()) : file.on_disk().extension().string();
  if (ending.size() > longest_name / 2) ending.clear();
  const std::size_t name_start = path.rfind('/') + 1;
  for (int number = 1;; ++number) {
    const std::string tail =
        fmt::format("{}.mine{}{}", chain ? ".kept" : "", number == 1 ? "" : std::to_string(number), ending);
    // A long name is cut to fit, between two UTF-8 characters.
    const std::size_t room = name_start + longest_name - tail.size();
    std::size_t size = std::min(path.size() - ending.size(), room);
    while (size > room - 3 && (path[size] & 0xC0) == 0x80) --size;
    if (ProjectPath name(path.substr(0, size) + tail); !is_taken(name)) return name;
  }
}

std::set<ProjectPath> differing_paths(const Tree& one, const Tree& other) {
  std::set<ProjectPath> paths;
  for (const Tree* tree : {&one, &other}) {
    for (const auto& [path, version] : *tree) {
      if (version_in(one, path) != version_in(other, path)) paths.insert(path);
    }
  }
  return paths;
}

MergedTree merge_trees(std::span<const Tree> bases, const Tree& mine, const Tree& hubs, const Combine& combine,
                       const IsTaken& is_on_disk) {
  return Merger(bases, mine, hubs, combine, is_on_disk).merge();
}

}  // namespace runner::project
