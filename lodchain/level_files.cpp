#include "lodchain/level_files.hpp"

#include <cctype>
#include <set>

#include <fmt/core.h>
#include <strings.h>
#include <unistd.h>

#include "lodchain/error.hpp"
#include "lodchain/files.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

namespace fs = std::filesystem;

namespace {

// New levels under hidden names, until `publish` renames them. Any left over go with it.
class Drafts {
 public:
  Drafts() = default;
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  ~Drafts() {
    std::error_code ignored;
    for (const auto& [draft, file] : waiting_) fs::remove(draft, ignored);
  }

  void add(const fs::path& file, std::string_view bytes) {
    static std::atomic<unsigned> count = 0;
    waiting_.emplace_back(file.parent_path() / fmt::format(".runner-{}-{}.tmp", getpid(), count++), file);
    fs::remove(waiting_.back().first);
    write_new_file(waiting_.back().first, bytes);
  }

  void publish() {
    for (; !waiting_.empty(); waiting_.pop_back()) fs::rename(waiting_.back().first, waiting_.back().second);
  }

 private:
  std::vector<std::pair<fs::path, fs::path>> waiting_;
};

enum class Found { nothing, same, replaceable, persons };

Found inspect(const fs::path& file, std::string_view wanted, bool force) {
  const fs::file_status status = fs::symlink_status(file);
  if (!fs::exists(status)) return Found::nothing;
  if (!fs::is_regular_file(status)) return force && fs::is_symlink(status) ? Found::replaceable : Found::persons;
  const std::string bytes = read_bytes(file);
  if (!wanted.empty() && bytes == wanted) return Found::same;
  return force || format_of(file)->is_generated(bytes) ? Found::replaceable : Found::persons;
}

}  // namespace

bool is_level(const fs::path& file) {
  const std::string tag = file.stem().extension();
  return format_of(file) != nullptr && tag.size() > 4 && strncasecmp(tag.c_str(), ".lod", 4) == 0 &&
         std::all_of(tag.begin() + 4, tag.end(), [](unsigned char c) { return std::isdigit(c); });
}

bool is_source(const fs::path& file) {
  return format_of(file) != nullptr && !is_level(file);
}

std::span<const std::string> Listings::starting_with(const fs::path& folder, const std::string& prefix) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = folders_.try_emplace(folder);
  std::vector<std::string>& names = entry->second;
  if (is_new) {
    std::error_code absent;
    for (const auto& file : fs::directory_iterator(folder / ".", absent)) names.push_back(file.path().filename());
    std::ranges::sort(names);
  }
  const auto first = std::ranges::lower_bound(names, prefix);
  return {first, std::find_if(first, names.end(), [&](const std::string& name) { return !name.starts_with(prefix); })};
}

LevelFiles::LevelFiles(fs::path mesh, Listings& listings) : mesh_(std::move(mesh)) {
  const fs::path folder = mesh_.parent_path(), stem = mesh_.stem();
  const std::string_view extension = format_of(mesh_)->level_extension;
  for (const fs::path name : listings.starting_with(folder, stem.string() + '.')) {
    const Format* format = format_of(name);
    if (format == nullptr) continue;
    if (!is_level(name)) {
      if (name.stem() == stem && format->level_extension == extension) sources_.push_back(folder / name);
    } else if (name.stem().stem() == stem && format->extension == extension) {
      old_levels_.push_back(folder / name);
    }
  }
}

fs::path LevelFiles::path(size_t level) const {
  return mesh_.parent_path() /
         fmt::format("{}.lod{}{}", mesh_.stem().string(), level, format_of(mesh_)->level_extension);
}

LevelFiles::Changes LevelFiles::replace(std::span<const Level> chain, bool force) const {
  const PhaseTimer timer(Phase::write);
  Changes changes;
  fs::path file;
  try {
    Drafts drafts;
    std::set<fs::path> stale(old_levels_.begin(), old_levels_.end());
    for (size_t level = 0; level < chain.size(); ++level) {
      stale.erase(file = path(level));
      const Found found = inspect(file, chain[level].bytes, force);
      if (found == Found::persons) changes.left_alone.push_back(file);
      if (found == Found::nothing || found == Found::replaceable) drafts.add(file, chain[level].bytes);
    }
    for (const fs::path& old : stale) {
      const Found found = inspect(file = old, {}, force);
      if (found != Found::nothing) (found == Found::persons ? changes.left_alone : changes.removed).push_back(old);
    }
    drafts.publish();
    for (const fs::path& old : changes.removed) fs::remove(file = old);
  } catch (const std::system_error& failure) {
    throw MeshError(fmt::format("cannot write {}: {}", file.string(), failure.code().message()));
  }
  return changes;
}

}  // namespace lodchain
