#include "runner/hub/lfs.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runner/git/command.hpp"
#include "runner/git/repository.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::hub {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

const git::Person author{"runner", git::runner_email};
constexpr const char* lfsconfig_file = ".lfsconfig";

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
  std::istringstream lines(git::words_of(finished));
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

// Under `safe.bareRepository=explicit`, Git opens a bare repository only where it is named. git-lfs looks for a hub on
// this disk without naming it, and drops any setting that we pass. In that case this makes `folder` a place whose
// `.git` file names the hub, and returns its URL, which serves Git as well.
std::optional<std::string> lfs_route(const std::filesystem::path& hub, const std::filesystem::path& folder) {
  if (os::run(git::git_command({"-C", hub, "rev-parse", "--git-dir"})).ok()) return std::nullopt;
  os::write_file(folder / ".git", fmt::format("gitdir: {}\n", hub.string()));
  return folder;
}

bool is_assigned(const git::Repository& repository, const git::Id& commit, const git::ProjectPath& path) {
  return repository.attribute(commit, path, "filter") == "lfs";
}

// libgit2 always minds case in `.gitattributes`, so it is asked about a commit that has the rules in lower case.
bool is_assigned_in_any_case(const git::Repository& repository, const git::Id& commit, const git::ProjectPath& path) {
  git::Repository writer(repository.folder());
  git::NewCommit lowered{.message = "Attributes in lower case", .author = author, .committer = author};
  for (git::ProjectPath folder = path; !folder.empty();) {
    folder = folder.folder();
    const git::ProjectPath file = folder / ".gitattributes";
    if (const git::Entry rules = repository.entry(commit, file); rules.is_file()) {
      const git::Id blob = writer.write_blob(lower_case(repository.blob(rules.id)));
      lowered.edits.push_back({git::ProjectPath(lower_case(file)), {blob, git::Mode::file}});
    }
  }
  return !lowered.edits.empty() &&
         is_assigned(writer, writer.write_commit(lowered), git::ProjectPath(lower_case(path)));
}

bool is_pointer(const git::Repository& repository, const git::Id& commit, const git::ProjectPath& path) {
  const git::Entry file = repository.entry(commit, path);
  return file.is_file() && repository.blob_size(file.id) <= git::LfsPointer::longest_text &&
         git::LfsPointer::begins(repository.blob(file.id));
}

// From `git lfs locks --verify --json`.
std::map<git::ProjectPath, std::string> their_locks(const std::string& listing) try {
  std::map<git::ProjectPath, std::string> owners;
  const nlohmann::json locks = nlohmann::json::parse(listing);
  for (const nlohmann::json& lock : locks.at("theirs")) {
    owners[git::ProjectPath(lock.at("path").get<std::string>())] =
        lock.value("/owner/name"_json_pointer, "another user");
  }
  return owners;
} catch (const nlohmann::json::exception& problem) {
  throw Error(fmt::format("cannot read git-lfs's list of locks: {}", problem.what()));
}

}  // namespace

bool is_in_lfs(const git::Repository& repository, const git::Id& commit, const git::ProjectPath& path) {
  return is_assigned(repository, commit, path) ||
         (is_pointer(repository, commit, path) && is_assigned_in_any_case(repository, commit, path));
}

Lfs::Lfs(HubSettings hub, const git::Repository& mirror, Place place, fs::path folder, std::stop_token stop)
    : hub_(std::move(hub)),
      mirror_(mirror),
      commit_(std::move(place.commit)),
      branch_(std::move(place.branch)),
      default_tip_(std::move(place.default_tip)),
      folder_(std::move(folder)),
      // git-lfs links to the objects of a hub on this disk, so keeping them would gain nothing.
      store_((hub_.folder ? folder_ : mirror.folder()) / "lfs"),
      stop_(std::move(stop)) {
  // `.lfsconfig` knows the hub by the name that it has in clones.
  const std::string ours = fmt::format("remote.{}.", hub_remote);
  for (auto& [key, value] : hub_.config) {
    if (key.starts_with(ours)) key = fmt::format("remote.{}.{}", hub_.remote, key.substr(ours.size()));
  }
  hub_.config.insert(
      hub_.config.end(),
      {{"lfs.storage", "lfs"}, {"lfs.allowincompletepush", "false"}, {"lfs.fetchrecentalways", "false"}});
}

Lfs::~Lfs() {
  trim(store_);
}

fs::path Lfs::object(const git::LfsPointer& pointer) const {
  return store_ / "objects" / pointer.oid.substr(0, 2) / pointer.oid.substr(2, 2) / pointer.oid;
}

bool Lfs::has(const git::LfsPointer& pointer) const {
  if (!hub_.folder) os::touch(object(pointer));
  std::error_code absent;
  return pointer.size == 0 || fs::file_size(object(pointer), absent) == pointer.size;
}

std::string Lfs::servers_in(const git::Entry& lfsconfig) const {
  if (!lfsconfig.is_file()) return {};
  return os::run(hub_command(hub_, mirror_.folder(), {"config", "--blob", lfsconfig.id, "--get-regexp", "url$"}))
      .output;
}

// Or anyone who can push a side branch would choose where this machine sends requests and files. What the clone has
// in its working folder, its own git-lfs obeys already.
git::Entry Lfs::trusted_lfsconfig() const {
  git::Entry own = mirror_.entry(commit_, lfsconfig_file);
  if (!own.is_file() || mirror_.is_behind(commit_, default_tip_)) return own;
  git::Entry usual = mirror_.entry(default_tip_, lfsconfig_file);
  if (own == usual || os::try_read_file(hub_.clone / lfsconfig_file) == mirror_.blob(own.id)) return own;
  const std::string servers = servers_in(own);
  if (servers == servers_in(usual)) return usual;
  if (servers.empty()) return {};
  throw Error(fmt::format(
      "the .lfsconfig of {} names another Git LFS server than the default branch's, and this machine will not call "
      "it unasked. Merge that file into the default branch, or switch this clone to the branch; then retry the run",
      shown(branch_)));
}

// `path` is a file for which git-lfs is needed.
void Lfs::open(const git::ProjectPath& path) {
  if (lfsconfig_) return;
  if (!os::find_program("git-lfs") && !run({"lfs", "version"}).ok()) {
    throw Error(fmt::format("{} needs Git LFS, and this machine lacks the program git-lfs: install it", shown(path)));
  }
  lfsconfig_ = trusted_lfsconfig();
  const git::Repository created(folder_);
  // A link, since git-lfs would apply a path in `lfs.storage` to a file:// server too.
  fs::create_directories(store_);
  if (!fs::exists(folder_ / "lfs")) fs::create_directory_symlink(store_, folder_ / "lfs");
  if (const auto route = hub_.folder ? lfs_route(*hub_.folder, folder_ / "hub") : std::nullopt) {
    for (auto& [key, url] : hub_.config) {
      const bool is_url = key == fmt::format("remote.{}.url", hub_.remote);
      if (is_url || (key.ends_with("url") && git::git_folder_at(url) == hub_.folder)) url = *route;
    }
  }
}

// git-lfs chooses files by patterns, and in a bare repository reads `.lfsconfig` from HEAD. So it gets a repository
// whose one commit holds just that file and the pointers.
git::Id Lfs::prepare(const Files& files) {
  git::Repository repository(folder_);
  git::NewCommit listing{.message = "Files to transfer", .author = author, .committer = author};
  std::map<std::string, std::string> blobs;
  for (const auto& [path, pointer] : files) blobs[pointer.oid] = pointer.text();
  if (lfsconfig_ && lfsconfig_->is_file()) blobs[lfsconfig_file] = mirror_.blob(lfsconfig_->id);
  for (const auto& [name, text] : blobs)
    listing.edits.push_back({git::ProjectPath(name), {repository.write_blob(text), git::Mode::file}});
  git::Id commit = repository.write_commit(listing);
  // Servers may grant access by branch.
  repository.set_ref("refs/heads/" + branch_, commit);
  os::write_file(folder_ / "HEAD", fmt::format("ref: refs/heads/{}\n", branch_));
  return commit;
}

os::Finished Lfs::run(std::vector<std::string> arguments, const HubSettings::Config& more, std::string input) const {
  const bool is_transfer = arguments.front() == "lfs";
  HubSettings settings = hub_;
  settings.config.insert(settings.config.end(), more.begin(), more.end());
  os::Command command = hub_command(settings, folder_, std::move(arguments));
  command.input = std::move(input);
  command.time_limit = is_transfer ? transfer_limit : list_limit;
  command.stop = stop_;
  return os::run(command);
}

void Lfs::require_hub() const {
  if (stop_.stop_requested() || !run({"ls-remote", "--", hub_.remote, "HEAD"}).ok())
    throw Outage("the hub went away during a Git LFS transfer");
}

std::map<git::ProjectPath, std::string> Lfs::download(const Files& files) {
  Files lacking = files;
  const auto is_here = [&](const auto& file) { return has(file.second); };
  std::erase_if(lacking, is_here);
  if (lacking.empty()) return {};
  open(lacking.begin()->first);
  const auto fetch = [&](const HubSettings::Config& more) {
    os::Finished finished =
        run({"lfs", "fetch", "--include=", "--exclude=", "--", hub_.remote, prepare(lacking)}, more);
    std::erase_if(lacking, is_here);
    return finished;
  };
  const os::Finished fetched = fetch({});
  if (!lacking.empty() && !hub_.last_urls.empty()) fetch(hub_.last_urls);
  if (!lacking.empty()) require_hub();

  std::map<git::ProjectPath, std::string> failures;
  for (const auto& [path, pointer] : lacking) {
    failures[path] = fmt::format(
        "cannot download {} from Git LFS: {}. If the hub lacks it, run `git lfs push --all {}` where it was saved",
        shown(path), cause_in(fetched, pointer.oid), hub_.remote);
  }
  return failures;
}

std::string Lfs::read(const git::ProjectPath& path, const git::LfsPointer& pointer) const {
  if (pointer.size == 0) return {};
  std::string bytes = os::read_file(object(pointer));
  if (git::LfsPointer::to(bytes) == pointer) return bytes;
  fs::remove(object(pointer));
  const auto words =
      fmt::format("the Git LFS object of {} is damaged: its SHA-256 is not {}", shown(path), pointer.oid);
  // git-lfs checks what it downloads, so the fault is our store's and the next run fetches the object again.
  if (!hub_.folder) throw Outage(words);
  throw Error(words);
}

void Lfs::learn_from(const git::ProjectPath& input) {
  ignores_case_ = ignores_case_ || (is_pointer(mirror_, commit_, input) && !is_assigned(mirror_, commit_, input) &&
                                    is_assigned_in_any_case(mirror_, commit_, input));
}

bool Lfs::takes(const git::Repository& mirror, const git::ProjectPath& path) const {
  return is_in_lfs(mirror, commit_, path) || (ignores_case_ && is_assigned_in_any_case(mirror, commit_, path));
}

git::Id Lfs::store(git::Repository& mirror, const git::ProjectPath& path, std::string_view bytes) const {
  const git::LfsPointer pointer = git::LfsPointer::to(bytes);
  if (const git::Entry saved = mirror.entry(commit_, path); saved.is_file()) {
    const std::string before = mirror.blob(saved.id);
    if (before == bytes || git::LfsPointer::parse(before) == pointer) return saved.id;
  }
  if (bytes.empty()) return mirror.write_blob(bytes);
  os::write_file(object(pointer), bytes);
  return mirror.write_blob(pointer.text());
}

// git-lfs has rules of its own on when to ask a server for locks, and which answers to overlook. Its hook applies them
// to a push of nothing, and keeps the list that it got. That list covers deletions, which the hook would miss.
std::map<git::ProjectPath, std::string> Lfs::locked_by_others(const std::vector<git::Edit>& outputs) {
  if (outputs.empty()) return {};
  // A folder has no locks.
  const auto names_a_server = [](const auto& setting) {
    return setting.first.ends_with("url") && setting.first.contains("lfs");
  };
  if (hub_.folder && !mirror_.entry(commit_, lfsconfig_file).is_file() &&
      std::ranges::none_of(hub_.config, names_a_server)) {
    return {};
  }
  // Any file can be locked, in LFS or not.
  const std::string hook = os::try_read_file(hub_.pre_push_hook).value_or("");
  const auto kept = std::ranges::find_if(outputs, [&](const git::Edit& output) { return takes(mirror_, output.path); });
  if (kept == outputs.end() && !hook.contains("lfs pre-push")) return {};
  open((kept != outputs.end() ? *kept : outputs.front()).path);

  // Apart from the store, where the lists of other runs would lie.
  const fs::path lists = folder_ / "locks";
  const HubSettings::Config apart{{"lfs.storage", lists}};
  const os::Finished verified = run({"lfs", "pre-push", "--", hub_.remote}, apart,
                                    fmt::format("{0} {1} {0} {1}\n", git::branch_ref(branch_), prepare({})));
  if (!verified.ok()) {
    require_hub();
    throw Error(fmt::format("cannot ask Git LFS which files are locked, as `lfs.locksverify` demands: {}",
                            masked(git::words_of(verified))));
  }
  if (!fs::exists(lists / "cache/locks")) return {};
  const std::map<git::ProjectPath, std::string> owners =
      their_locks(run({"lfs", "locks", "--verify", "--cached", "--json"}, apart).output);
  std::map<git::ProjectPath, std::string> locked;
  for (const git::Edit& output : outputs) {
    if (const auto lock = owners.find(output.path); lock != owners.end()) locked.insert(*lock);
  }
  return locked;
}

void Lfs::upload(const std::vector<git::Edit>& outputs) {
  if (!fs::exists(store_)) return;
  Files files;
  for (const auto& [path, entry] : outputs) {
    if (entry.id.empty() || !takes(mirror_, path)) continue;
    if (const auto pointer = git::LfsPointer::parse(mirror_.blob(entry.id))) files[path] = *pointer;
  }
  if (!files.empty()) send(files);
}

void Lfs::send(const Files& files) {
  open(files.begin()->first);
  prepare({});
  for (auto file = files.begin(); file != files.end();) {
    const auto& [first_path, first] = *file;
    std::vector<std::string> arguments{"lfs", "push", "--object-id", "--", hub_.remote};
    for (; file != files.end() && arguments.size() < objects_in_a_command; ++file)
      arguments.push_back(file->second.oid);
    const os::Finished pushed = run(arguments);
    // The clone's own git-lfs will look there. A spare copy that is away must not stop the save.
    if (pushed.ok() && !hub_.last_urls.empty()) run(arguments, hub_.last_urls);
    if (pushed.ok()) continue;
    require_hub();
    throw Error(fmt::format("cannot upload {}{} to Git LFS: {}", shown(first_path),
                            files.size() > 1 ? " and the other outputs" : "", cause_in(pushed, first.oid)));
  }
}

}  // namespace runner::hub
