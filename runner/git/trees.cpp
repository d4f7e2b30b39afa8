// The part of Repository that reads and compares folders.
#include <algorithm>
#include <ranges>

#include "runner/git/libgit2.hpp"
#include "runner/git/repository.hpp"
#include "runner/text.hpp"

namespace runner::git {
namespace {

Entry to_entry(const git_tree_entry* entry) {
  if (entry == nullptr || git_tree_entry_filemode(entry) == GIT_FILEMODE_COMMIT) return {};
  return {to_id(*git_tree_entry_id(entry)), static_cast<Mode>(git_tree_entry_filemode(entry))};
}

TreeHandle open_folder(git_repository* repository, const Entry& entry) {
  if (entry.mode != Mode::folder) return nullptr;
  const git_oid oid = to_oid(entry.id);
  return acquire<TreeHandle>("read a folder", git_tree_lookup, repository, &oid);
}

std::size_t size_of(const git_tree* tree) {
  return tree != nullptr ? git_tree_entrycount(tree) : 0;
}

bool same_content(const git_tree_entry* one, const git_tree_entry* other) {
  const auto is_link = [](const git_tree_entry* entry) { return git_tree_entry_filemode(entry) == GIT_FILEMODE_LINK; };
  return git_oid_equal(git_tree_entry_id(one), git_tree_entry_id(other)) != 0 && is_link(one) == is_link(other);
}

// libgit2's own diff visits every file of both trees; this one skips the folders that are equal or unwanted.
struct Comparison {
  git_repository* repository;
  const FolderFilter& enter;
  std::vector<Change> changes;

  void compare_folders(const git_tree* from, const git_tree* to, const std::string& prefix) {
    for (std::size_t i = 0, j = 0; i < size_of(from) || j < size_of(to);) {
      const git_tree_entry* before = i < size_of(from) ? git_tree_entry_byindex(from, i) : nullptr;
      const git_tree_entry* after = j < size_of(to) ? git_tree_entry_byindex(to, j) : nullptr;
      const int order = before == nullptr ? 1 : after == nullptr ? -1 : git_tree_entry_cmp(before, after);
      if (order <= 0) ++i;
      if (order >= 0) ++j;
      if (order == 0 && same_content(before, after)) continue;
      compare_entries(prefix + git_tree_entry_name(order <= 0 ? before : after),
                      to_entry(order <= 0 ? before : nullptr), to_entry(order >= 0 ? after : nullptr));
    }
  }

  // Git orders a folder as if its name ended in a slash, so a file never meets a folder here.
  void compare_entries(const std::string& path, const Entry& before, const Entry& after) {
    if (before.is_file() || after.is_file()) {
      changes.push_back({ProjectPath(path), before, after});
    } else if (enter(path)) {
      compare_folders(open_folder(repository, before).get(), open_folder(repository, after).get(), path + '/');
    }
  }
};

}  // namespace

Entry Repository::entry(const Id& commit, std::string_view path) const {
  const TreeHandle root = tree_of(handle_, commit);
  if (!root) return {};
  git_tree_entry* found = nullptr;
  const int status = git_tree_entry_bypath(&found, root.get(), std::string(path).c_str());
  if (status == GIT_ENOTFOUND) return {};
  check(status, "read a folder");
  return to_entry(Owned<git_tree_entry, git_tree_entry_free>(found).get());
}

std::vector<std::string> Repository::names(const Id& commit, std::string_view folder, std::string_view prefix) const {
  const TreeHandle tree = folder.empty() ? tree_of(handle_, commit) : open_folder(handle_, entry(commit, folder));
  const auto name_at = [&](std::size_t i) -> std::string_view {
    return git_tree_entry_name(git_tree_entry_byindex(tree.get(), i));
  };
  const auto places = std::views::iota(std::size_t{0}, size_of(tree.get()));
  const auto comes_before = [&](std::size_t i) {
    const bool is_folder = git_tree_entry_type(git_tree_entry_byindex(tree.get(), i)) == GIT_OBJECT_TREE;
    return std::string(name_at(i)).append(is_folder ? "/" : "") < prefix;
  };
  std::vector<std::string> found;
  for (auto i = std::ranges::partition_point(places, comes_before);
       i != places.end() && name_at(*i).starts_with(prefix); ++i)
    found.emplace_back(name_at(*i));
  return found;
}

std::vector<Change> Repository::changes(const Id& from, const Id& to, const FolderFilter& enter) const {
  Comparison comparison{handle_, enter};
  if (from != to) comparison.compare_folders(tree_of(handle_, from).get(), tree_of(handle_, to).get(), "");
  return std::move(comparison.changes);
}

ProjectPath Files::spelled(const ProjectPath& path) const {
  if (path.empty() || !at(path).id.empty()) return path;
  const ProjectPath folder = spelled(path.folder());
  if (!at(folder / path.name()).id.empty()) return folder / path.name();
  const auto [names, is_new] = by_lower_case_.try_emplace(folder);
  if (is_new) {
    for (const std::string& name : repository_.names(commit_, folder))
      names->second.try_emplace(lower_case(name), name);
  }
  const auto found = names->second.find(lower_case(path.name()));
  return folder / (found != names->second.end() ? found->second : path.name());
}

std::vector<ProjectPath> Files::starting_with(const std::string& prefix) const {
  const ProjectPath start(prefix);
  std::vector<ProjectPath> paths;
  for (const std::string& name : repository_.names(commit_, start.folder(), start.name()))
    paths.push_back(start.folder() / name);
  return paths;
}

}  // namespace runner::git
