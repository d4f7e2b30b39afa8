#include "runner/git/lfs.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "runner/git/command.hpp"
#include "runner/os/files.hpp"
#include "runner/os/shown.hpp"

namespace runner::git {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto transfer_limit = 1h;
constexpr auto list_limit = 60s;
constexpr std::size_t objects_in_a_command = 1000;

constexpr std::uintmax_t store_limit = std::uintmax_t{2} << 30;
constexpr auto longest_idle = std::chrono::days(30);
// Another run may still need what is newer than this.
constexpr auto shortest_idle = 2 * transfer_limit;

// The line of git-lfs's complaints that is about this object, or else its first.
std::string cause_in(const os::Finished& finished, const std::string& oid) {
  if (finished.timed_out) return "the hub did not answer in time";
  std::string first;
  std::istringstream lines(words_of(finished));
  for (std::string line; std::getline(lines, line);) {
    if (line.contains(oid)) return line;
    if (first.empty() && !line.starts_with("fetch: ") && !line.starts_with("warning: ")) first = line;
  }
  return first.empty() ? "git-lfs gave no cause" : first;
}

void trim(const fs::path& store) {
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  std::error_code gone;
  for (fs::recursive_directory_iterator entry(store, gone), end; entry != end; entry.increment(gone)) {
    if (entry->is_regular_file(gone)) files.emplace_back(entry->last_write_time(gone), entry->path());
  }
  std::ranges::sort(files, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [used, path] : files) {
    if (const std::uintmax_t size = fs::file_size(path, gone); !gone) total += size;
    const auto idle = fs::file_time_type::clock::now() - used;
    if (idle > (total > store_limit ? shortest_idle : longest_idle)) fs::remove(path, gone);
  }
}

}  // namespace

bool is_in_lfs(const Repository& repository, const Id& commit, const std::string& path) {
  return repository.attribute(commit, path, "filter") == "lfs";
}

Lfs::Lfs(HubSettings hub, const Repository& mirror, Id commit, std::string branch, fs::path folder,
         std::stop_token stop)
    : hub_(std::move(hub)),
      mirror_(mirror),
      commit_(std::move(commit)),
      branch_(std::move(branch)),
      folder_(std::move(folder)),
      // git-lfs links to the objects of a hub on this disk, so keeping them would gain nothing.
      store_((hub_.folder ? folder_ : mirror.folder()) / "lfs"),
      stop_(std::move(stop)) {
  // `.lfsconfig` knows the hub by the name that it has in clones.
  const std::string ours = fmt::format("remote.{}.", hub_remote);
  for (auto& [key, value] : hub_.config) {
    if (key.starts_with(ours)) key = fmt::format("remote.{}.{}", hub_.remote, key.substr(ours.size()));
  }
  hub_.config.insert(hub_.config.end(), {{"lfs.storage", "lfs"},
                                         {"lfs.allowincompletepush", "false"},
                                         {"lfs.fetchrecentalways", "false"},
                                         {"lfs.locksverify", "false"}});
}

Lfs::~Lfs() {
  trim(store_);
}

fs::path Lfs::object(const LfsPointer& pointer) const {
  return store_ / "objects" / pointer.oid.substr(0, 2) / pointer.oid.substr(2, 2) / pointer.oid;
}

bool Lfs::has(const LfsPointer& pointer) const {
  if (!hub_.folder) os::touch(object(pointer));
  std::error_code absent;
  return pointer.size == 0 || fs::file_size(object(pointer), absent) == pointer.size;
}

// git-lfs chooses files by patterns, and in a bare repository reads `.lfsconfig` from HEAD. So it gets a repository
// whose one commit holds just that file and the pointers.
Id Lfs::prepare(const Files& files) {
  if (!os::find_program("git-lfs") && !run({"lfs", "version"}).ok()) {
    throw Error(fmt::format("{} is kept in Git LFS, and this machine lacks the program git-lfs: install it",
                            os::shown(files.begin()->first)));
  }
  Repository repository(folder_);
  // A link, since git-lfs would apply a path in `lfs.storage` to a file:// server too.
  fs::create_directories(store_);
  if (!fs::exists(folder_ / "lfs")) fs::create_directory_symlink(store_, folder_ / "lfs");
  const Person author{"runner", "runner@runner.invalid"};
  NewCommit listing{.message = "Files to transfer", .author = author, .committer = author};
  std::map<std::string, std::string> blobs;
  for (const auto& [path, pointer] : files) blobs[pointer.oid] = pointer.text();
  if (const Entry config = mirror_.entry(commit_, ".lfsconfig"); config.is_file()) {
    blobs[".lfsconfig"] = mirror_.blob(config.id);
  }
  for (const auto& [name, text] : blobs) listing.edits.push_back({name, {repository.write_blob(text), Mode::file}});
  Id commit = repository.write_commit(listing);
  // Servers may grant access by branch.
  repository.set_ref("refs/heads/" + branch_, commit);
  os::write_file(folder_ / "HEAD", fmt::format("ref: refs/heads/{}\n", branch_));
  return commit;
}

os::Finished Lfs::run(std::vector<std::string> arguments) const {
  const bool is_transfer = arguments.front() == "lfs";
  os::Command command = hub_command(hub_, folder_, std::move(arguments));
  command.time_limit = is_transfer ? transfer_limit : list_limit;
  command.stop = stop_;
  return os::run(command);
}

void Lfs::require_hub() const {
  if (stop_.stop_requested() || !run({"ls-remote", "--", hub_.remote, "HEAD"}).ok())
    throw Outage("the hub went away during a Git LFS transfer");
}

std::map<std::string, std::string> Lfs::download(const Files& files) {
  Files lacking = files;
  const auto is_here = [&](const auto& file) { return has(file.second); };
  std::erase_if(lacking, is_here);
  if (lacking.empty()) return {};
  const os::Finished fetched = run({"lfs", "fetch", "--include=", "--exclude=", "--", hub_.remote, prepare(lacking)});
  std::erase_if(lacking, is_here);
  if (!lacking.empty()) require_hub();

  std::map<std::string, std::string> failures;
  for (const auto& [path, pointer] : lacking) {
    failures[path] = fmt::format(
        "cannot download {} from Git LFS: {}. If the hub lacks it, run `git lfs push --all {}` where it was saved",
        os::shown(path), cause_in(fetched, pointer.oid), hub_.remote);
  }
  return failures;
}

std::string Lfs::read(const std::string& path, const LfsPointer& pointer) const {
  if (pointer.size == 0) return {};
  std::string bytes = os::read_file(object(pointer));
  if (LfsPointer::to(bytes) == pointer) return bytes;
  fs::remove(object(pointer));
  const auto words =
      fmt::format("the Git LFS object of {} is damaged: its SHA-256 is not {}", os::shown(path), pointer.oid);
  // git-lfs checks what it downloads, so the fault is our store's and the next run fetches the object again.
  if (!hub_.folder) throw Outage(words);
  throw Error(words);
}

Id Lfs::store(Repository& mirror, const std::string& path, std::string_view bytes) const {
  const LfsPointer pointer = LfsPointer::to(bytes);
  if (const Entry saved = mirror.entry(commit_, path); saved.is_file()) {
    const std::string before = mirror.blob(saved.id);
    if (before == bytes || LfsPointer::parse(before) == pointer) return saved.id;
  }
  if (bytes.empty()) return mirror.write_blob(bytes);
  os::write_file(object(pointer), bytes);
  return mirror.write_blob(pointer.text());
}

void Lfs::upload(const std::vector<Edit>& outputs) {
  if (!fs::exists(store_)) return;
  Files files;
  for (const auto& [path, entry] : outputs) {
    if (entry.id.empty() || !is_in_lfs(mirror_, commit_, path)) continue;
    if (const auto pointer = LfsPointer::parse(mirror_.blob(entry.id))) files[path] = *pointer;
  }
  if (!files.empty()) send(files);
}

void Lfs::send(const Files& files) {
  prepare({*files.begin()});
  for (auto file = files.begin(); file != files.end();) {
    const auto& [first_path, first] = *file;
    std::vector<std::string> arguments{"lfs", "push", "--object-id", "--", hub_.remote};
    for (; file != files.end() && arguments.size() < objects_in_a_command; ++file)
      arguments.push_back(file->second.oid);
    const os::Finished pushed = run(std::move(arguments));
    if (pushed.ok()) continue;
    require_hub();
    throw Error(fmt::format("cannot upload {}{} to Git LFS: {}", os::shown(first_path),
                            files.size() > 1 ? " and the other outputs" : "", cause_in(pushed, first.oid)));
  }
}

}  // namespace runner::git
