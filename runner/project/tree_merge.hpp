#pragma once
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runner/project/project.hpp"

// What a sync and `init` know of LOD chains.
// A merge that always has an answer, file by file. It starts no process and touches no file.

namespace runner::project {

// For .gitattributes, whose patterns heed letter case.
inline constexpr std::string_view level_attributes =
    "# Levels and their companions are never merged by line.\n"
    "*.[lL][oO][dD][0-9]*.* -merge\n"
    "*.[lL][oO][dD][sS].* -merge\n";

// "Characters/hero" for a level or companion of that mesh; absent for any other file.
std::optional<std::string> chain_of(const ProjectPath& path);

// A file's bytes on this side; absent where it was deleted here.
using ReadMine = std::function<std::optional<std::string>(const ProjectPath& path)>;

// Those of the files changed here that become as the hub has them, with no `.mine` copy, since runner wrote them and
// can write them again. Where the hub changed part of a chain, all of ours gives way, or two cuts would be mixed.
std::set<ProjectPath> giving_way(const std::set<ProjectPath>& changed_here, const std::set<ProjectPath>& changed_on_hub,
                                 const ReadMine& read_mine);

struct Version {
  std::string mode;
  std::string id;
  bool operator==(const Version&) const = default;
};

// Every file of a commit, by path.
using Tree = std::map<ProjectPath, Version>;

// Whether the tree has a file or a folder at `path`.
bool occupies(const Tree& tree, const ProjectPath& path);

std::set<ProjectPath> differing_paths(const Tree& one, const Tree& other);

// Both sides changed `path`, and the hub's change stands.
struct Conflict {
  ProjectPath path;
  ProjectPath mine;  // Where the person's version is now; empty if they had deleted it.
};

using IsTaken = std::function<bool(const ProjectPath& path)>;

// The first of NAME.mine.EXT, NAME.mine2.EXT and so on that is free. hero.lod1.obj becomes hero.kept.mine.lod1.obj,
// which is no source, and no level of hero.mine.obj either. So does a companion.
ProjectPath name_for_mine(const ProjectPath& file, const IsTaken& is_taken);

// One version with the edits of both, where there is one.
using Combine = std::function<std::optional<Version>(const ProjectPath& path, const Version& base, const Version& mine,
                                                     const Version& hubs)>;

struct MergedTree {
  Tree tree;
  std::vector<Conflict> conflicts;
};

// `bases` are the sides' latest common ancestors: none for unrelated histories. A file on which they disagree has no
// known base, so any difference in it is a conflict.
MergedTree merge_trees(std::span<const Tree> bases, const Tree& mine, const Tree& hubs, const Combine& combine,
                       const IsTaken& is_on_disk);

}  // namespace runner::project
