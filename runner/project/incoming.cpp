#include "runner/project/incoming.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/os/os.hpp"
#include "runner/project/lfs_files.hpp"
#include "runner/project/project.hpp"
#include "runner/project/working_folder.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

// Replaces `to` in one step, by way of `draft`.
void copy_over(const fs::path& from, const fs::path& draft, const fs::path& to) {
  fs::remove(draft);
  fs::copy(from, draft, fs::copy_options::copy_symlinks);
  fs::rename(draft, to);
}

}  // namespace

bool Move::is_mine(const ProjectPath& path) const {
  return std::ranges::any_of(conflicts, [&](const Conflict& conflict) { return path.is_within(conflict.mine); });
}

// Each field ends in a zero byte: the five of a move, then two for each conflict.
std::optional<Move> Journal::read() const {
  constexpr std::size_t fields_of_move = 5;
  const auto fields = fields_of(os::try_read_file(file_).value_or(""));
  if (fields.size() < fields_of_move) return std::nullopt;
  Move move{fields[0], fields[1].empty() ? std::nullopt : std::optional(fields[1]), fields[2], fields[3], fields[4]};
  for (std::size_t at = fields_of_move; at + 1 < fields.size(); at += 2) {
    move.conflicts.push_back({ProjectPath(fields[at]), ProjectPath(fields[at + 1])});
  }
  return move;
}

void Journal::begin(const Move& move) const {
  std::vector fields{move.branch, move.from.value_or(""), move.to, move.reflog_message, move.backup_branch};
  for (const auto& [path, mine] : move.conflicts) fields.insert(fields.end(), {path.str(), mine.str()});
  os::write_file(file_, as_fields(fields));
}

void Journal::add(const Conflict& conflict) const {
  std::ofstream file(file_, std::ios::binary | std::ios::app);
  file << as_fields(std::vector{conflict.path, conflict.mine}) << std::flush;
  if (!file) os::throw_errno("write " + file_.string());
}

void Journal::end() const {
  std::filesystem::remove(file_);
}

void Incoming::fill(const Move& move, const Tree& before, const Tree& after) const {
  const Project& project = lock_.project();
  clear();
  fs::create_directories(file(""));
  link_the_rest(before, after);

  // A file whose download fails comes as its pointer, and is named.
  std::vector<std::string> arguments{"-c", "lfs.skipDownloadErrors=true", "-c", "core.fsmonitor="};
  const Config config = project.config();
  // A relative URL would lead elsewhere from there.
  for (const std::string& url : urls_of(config, project.remote(config), "url")) {
    if (!url.starts_with('.')) continue;
    arguments.insert(arguments.end(), {"-c", fmt::format("url.{}.insteadOf={}", (project.root() / url).string(), url)});
  }
  arguments.insert(arguments.end(),
                   {"--work-tree=" + file("").string(), "read-tree", "-m", "-u", "--no-recurse-submodules",
                    "--index-output=" + (folder_ / "index").string(),
                    move.from ? *move.from : project.git({"hash-object", "-t", "tree", "--stdin"}), move.to});
  if (const os::Finished written = lock_.try_git(std::move(arguments)); !written.ok()) {
    clear();
    throw Error(
        fmt::format("cannot bring the hub's files into {}: {}", project.root().string(), git::words_of(written)),
        "Nothing was changed. Save your work with `runner save`, then try again.");
  }
  // Nothing is ever written through one of those links.
  for (const fs::path& entry : os::entries_of(file(""))) {
    if (!occupies(after, ProjectPath::of(entry.filename()))) os::remove_tree(entry);
  }
  for (const Conflict& conflict : move.conflicts) fill_mine(project, file(""), conflict);
}

// Git's filters run where the files are written, and may need `.lfsconfig` or a script of the project.
void Incoming::link_the_rest(const Tree& before, const Tree& after) const {
  for (const fs::path& entry : os::entries_of(lock_.project().root())) {
    const ProjectPath name = ProjectPath::of(entry.filename());
    if (name.str().starts_with(".git") || occupies(before, name) || occupies(after, name)) continue;
    std::error_code no_links_on_this_disk;
    fs::create_symlink(entry, file(name), no_links_on_this_disk);
  }
}

void Incoming::clear() const {
  os::remove_tree(folder_);
}

bool Incoming::has(const ProjectPath& path) const {
  std::error_code absent;
  return fs::exists(fs::symlink_status(file(path), absent));
}

std::set<ProjectPath> Incoming::note(const char* name, std::set<ProjectPath> paths) const {
  for (std::string& path : fields_of(os::try_read_file(folder_ / name).value_or(""))) paths.emplace(std::move(path));
  if (!paths.empty()) os::write_file(folder_ / name, as_fields(paths));
  return paths;
}

void Incoming::add(const ProjectPath& path, const Version& version, std::string_view bytes) const {
  fs::create_directories(file(path).parent_path());
  if (version.mode == "120000") return fs::create_symlink(bytes, file(path));
  os::write_file(file(path), bytes);
  if (version.mode == "100755") fs::permissions(file(path), fs::perms::owner_exec, fs::perm_options::add);
}

void Incoming::edit(const ProjectPath& path, std::string_view text) const {
  const fs::path unedited = folder_ / "unedited" / path;
  fs::create_directories(unedited.parent_path());
  copy_over(file(path), folder_ / "draft", unedited);
  os::write_file(file(path), text);
  fs::permissions(file(path), fs::status(unedited).permissions());
}

void Incoming::undo_edit(const ProjectPath& path) const {
  std::error_code never_edited;
  fs::rename(folder_ / "unedited" / path, file(path), never_edited);
}

void Incoming::place(const ProjectPath& path) const {
  const fs::path target = lock_.project().root() / path;
  if (!os::lacks_group_of(target.parent_path(), file(path))) {
    std::error_code failure;
    fs::rename(file(path), target, failure);
    if (!failure) return;
    if (failure != std::errc::cross_device_link) throw fs::filesystem_error("cannot place", target, failure);
  }
  copy_over(file(path), target.parent_path() / ".runner-sync.tmp", target);
  fs::remove(file(path));
}

}  // namespace runner::project
