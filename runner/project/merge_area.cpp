#include "runner/project/merge_area.hpp"

#include <sstream>

#include <fmt/core.h>

#include "actions/glob.hpp"
#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/os/os.hpp"
#include "runner/project/project.hpp"
#include "runner/project/tree_merge.hpp"
#include "runner/text.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

bool is_file(const Version& version) {
  return version.mode.starts_with("100");
}

std::string whole_output(os::Finished finished) {
  if (!finished.ok()) throw Error(fmt::format("Git failed in a merge: {}", git::words_of(finished)));
  return std::move(finished.output);
}

}  // namespace

std::string index_info(const Tree& tree) {
  std::string entries;
  for (const auto& [path, version] : tree) entries += fmt::format("{} {}\t{}{}", version.mode, version.id, path, '\0');
  return entries;
}

MergeArea::MergeArea(const SyncLock& lock) : lock_(lock), project_(lock.project()), folder_(lock.folder() / "merge") {
  os::remove_tree(folder_);
  fs::create_directory(folder_);
}

MergeArea::~MergeArea() {
  os::remove_tree(folder_);
}

Tree MergeArea::read_tree(const std::string& commit) const {
  Tree tree;
  // Each is "MODE TYPE ID\tPATH".
  for (const std::string& entry : fields_of(project_.git({"ls-tree", "-r", "-z", commit}))) {
    const std::size_t tab = entry.find('\t');
    const std::size_t id = entry.rfind(' ', tab) + 1;
    tree.emplace(entry.substr(tab + 1), Version{entry.substr(0, entry.find(' ')), entry.substr(id, tab - id)});
  }
  return tree;
}

std::pair<Tree, Tree> MergeArea::read_differences(const std::optional<std::string>& from, const std::string& to) const {
  if (!from) return {{}, read_tree(to)};
  std::pair<Tree, Tree> sides;
  // ":MODE MODE ID ID STATUS", and then the path.
  const auto fields = fields_of(project_.git({"diff-tree", "-r", "-z", "--ignore-submodules=none", *from, to, "--"}));
  for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
    Version before, after;
    char status = 0;
    std::istringstream(fields[at].substr(1)) >> before.mode >> after.mode >> before.id >> after.id >> status;
    if (status != 'A') sides.first.emplace(fields[at + 1], std::move(before));
    if (status != 'D') sides.second.emplace(fields[at + 1], std::move(after));
  }
  return sides;
}

std::string MergeArea::write_tree(const Tree& tree) const {
  const auto with_own_index = [&](std::vector<std::string> arguments, std::string input) {
    return whole_output(lock_.try_git(std::move(arguments), std::move(input), {{"GIT_INDEX_FILE", folder_ / "index"}}));
  };
  fs::remove(folder_ / "index");
  with_own_index({"update-index", "-z", "--index-info"}, index_info(tree));
  return first_line(with_own_index({"write-tree"}, ""));
}

std::string MergeArea::read_file(const ProjectPath& path, const Version& version) const {
  if (!is_file(version)) return whole_output(project_.try_git({"cat-file", "blob", version.id}));
  return whole_output(project_.try_git(
      {"-c", "lfs.skipDownloadErrors=true", "cat-file", "--filters", "--path=" + path.str(), version.id}));
}

bool MergeArea::is_joinable(const ProjectPath& path) const {
  static const actions::GlobList mesh_files(std::vector<std::string>{"**/*.{obj,gltf,fbx,mesh,ply,stl,dae}"});
  if (mesh_files.matches(path) || chain_of(path)) return false;
  const std::string driver = attribute_of(project_, path, "merge");
  return driver == "unspecified" || driver == "set" || driver == "text";
}

fs::path MergeArea::copy_of(const char* name, std::string_view bytes) const {
  os::write_file(folder_ / name, bytes);
  return folder_ / name;
}

std::optional<std::string> MergeArea::join_lines(const fs::path& base, const fs::path& mine,
                                                 const fs::path& hubs) const {
  os::Finished joined = project_.try_git({"merge-file", "--stdout", mine, base, hubs});
  if (!joined.ok()) return std::nullopt;
  return std::move(joined.output);
}

std::optional<Version> MergeArea::combine(const ProjectPath& path, const Version& base, const Version& mine,
                                          const Version& hubs) const {
  if (!is_file(base) || !is_file(mine) || !is_file(hubs)) return std::nullopt;
  const std::string& mode = mine.mode == base.mode ? hubs.mode : mine.mode;
  if (mine.id == base.id || mine.id == hubs.id) return Version{mode, hubs.id};
  if (hubs.id == base.id) return Version{mode, mine.id};
  if (!is_joinable(path)) return std::nullopt;
  const auto blob = [&](const Version& version) {
    return whole_output(project_.try_git({"cat-file", "blob", version.id}));
  };
  auto joined = join_lines(copy_of("base", blob(base)), copy_of("mine", blob(mine)), copy_of("hubs", blob(hubs)));
  if (!joined) return std::nullopt;
  return Version{mode, project_.git({"hash-object", "-w", "--stdin"}, std::move(*joined))};
}

std::optional<std::string> MergeArea::combine_working_file(const ProjectPath& path, const Version& base,
                                                           const fs::path& hubs) const {
  if (!is_file(base) || !is_joinable(path)) return std::nullopt;
  const fs::path mine = project_.root() / path;
  std::string old = read_file(path, base), theirs = os::read_file(hubs);
  // Git takes either line end for the same under core.autocrlf, and editors write either.
  if (const bool has_crlf = os::read_file(mine).contains("\r\n"); has_crlf != old.contains("\r\n")) {
    for (std::string* text : {&old, &theirs}) {
      *text = replaced(*text, "\r\n", "\n");
      if (has_crlf) *text = replaced(*text, "\n", "\r\n");
    }
  }
  return join_lines(copy_of("base", old), mine, copy_of("hubs", theirs));
}

}  // namespace runner::project
