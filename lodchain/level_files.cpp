#include "lodchain/level_files.hpp"

#include <random>

#include <fmt/core.h>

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
    static std::atomic<uint64_t> count = uint64_t{std::random_device()()} << 32;
    waiting_.emplace_back(file.parent_path() / fmt::format(".runner-{:x}.tmp", count++), file);
    fs::remove(waiting_.back().first);
    write_new_file(waiting_.back().first, bytes);
  }

  bool empty() const { return waiting_.empty(); }

  // In the order given. Returns the files' names.
  std::vector<fs::path> publish() {
    std::vector<fs::path> files;
    for (const auto& [draft, file] : waiting_) fs::rename(draft, files.emplace_back(file));
    waiting_.clear();
    return files;
  }

 private:
  std::vector<std::pair<fs::path, fs::path>> waiting_;
};

// hero.kept.lod1.obj for hero.lod1.obj: named like a level, so that it is never a source.
fs::path free_name_for_copy(const fs::path& level, const std::vector<std::string>& taken) {
  for (int number = 1;; ++number) {
    fs::path copy = level.parent_path() / level.stem().stem();
    copy += fmt::format(".kept{}{}{}", number == 1 ? "" : std::to_string(number), level.stem().extension().native(),
                        level.extension().native());
    if (std::ranges::count(taken, copy.filename().string()) == 0 && !fs::exists(fs::symlink_status(copy))) return copy;
  }
}

// A level that stays may need it.
bool is_material(const fs::path& companion) {
  return companion.extension() == ".mtl" || companion.stem().extension() != ".lods";
}

}  // namespace

bool is_source(const fs::path& file) {
  return format_of(file) != nullptr && !is_level(file);
}

const Format& level_format(const fs::path& mesh, const Settings& settings) {
  const std::string own(format_of(mesh)->level_extension);
  const Format* format = format_of("level" + (settings.format.empty() ? own : settings.format));
  if (format == nullptr || (format->writer_for == nullptr && format->extension != own)) {
    throw MeshError(fmt::format("its levels cannot have the format `{}`; choose .obj, .glb or .mesh", settings.format));
  }
  return *format;
}

LevelFiles::LevelFiles(fs::path mesh, const Format& level_format, Listings& listings, std::set<fs::path> generated,
                       std::function<bool(const fs::path&)> may_save)
    : mesh_(std::move(mesh)),
      extension_(level_format.extension),
      generated_(std::move(generated)),
      may_save_(std::move(may_save)) {
  const fs::path folder = mesh_.parent_path(), stem = mesh_.stem();
  neighbours_ = listings.starting_with(folder, stem.string() + '.');
  for (const std::string& name : neighbours_) {
    const fs::path file = folder / name;
    if (is_level(file)) {
      if (file.stem().stem() == stem) old_levels_.push_back(file);
    } else if (is_source(file)) {
      // On a disk that ignores case, hero.OBJ may be the mesh itself.
      if (std::error_code absent; file.stem() == stem && file != mesh_ && !fs::equivalent(file, mesh_, absent)) {
        namesakes_.push_back(file);
      }
    } else if (is_companion(file) && library_of(name) == stem.string() + ".lods.mtl") {
      old_companions_.push_back(file);
    }
  }
}

fs::path LevelFiles::path(size_t level) const {
  return mesh_.parent_path() / fmt::format("{}.lod{}{}", mesh_.stem().string(), level, extension_);
}

std::map<size_t, fs::path> LevelFiles::saved() const {
  std::map<size_t, fs::path> levels;
  for (const fs::path& file : old_levels_) {
    const size_t number = level_number(file);
    if (file == path(number)) levels.emplace(number, file);
  }
  return levels;
}

fs::path LevelFiles::path(const Companion& companion) const {
  return fs::path(mesh_).replace_extension(".lods." + companion.suffix);
}

Provenance LevelFiles::provenance(std::span<const Level> chain, bool force) const {
  return {mesh_, old_levels_, old_companions_, generated_, chain.empty() ? std::string_view() : chain[0].bytes, force};
}

std::set<size_t> LevelFiles::taken(std::span<const Level> chain, bool force) const {
  Provenance known = provenance(chain, force);
  std::set<size_t> levels;
  for (const auto& [level, file] : saved()) {
    const std::string_view wanted = level < chain.size() ? chain[level].bytes : std::string_view();
    if (known.of(file, wanted).owner == Owner::person) levels.insert(level);
  }
  return levels;
}

// The libraries that a person's OBJ levels name, and the images that those name.
std::set<fs::path> LevelFiles::needed_by_kept_levels(bool force) const {
  std::set<fs::path> needed;
  const auto add_named_in = [&](const fs::path& file) {
    if (!fs::is_regular_file(fs::symlink_status(file))) return;
    const std::string text = read_bytes(file);
    for (const fs::path& companion : old_companions_) {
      if (text.contains(companion.filename().native())) needed.insert(companion);
    }
  };
  Provenance known = provenance({}, force);
  for (const fs::path& level : old_levels_) {
    if (format_of(level)->extension == ".obj" && known.of(level, {}).owner == Owner::person) add_named_in(level);
  }
  for (const fs::path& companion : old_companions_) {
    if (companion.extension() == ".mtl" && needed.contains(companion)) add_named_in(companion);
  }
  return needed;
}

Reading& LevelFiles::guiding(Reading& reading, bool force) const {
  reading.is_taken = [files = std::make_shared<LevelFiles>(*this), force,
                      needed = std::optional<std::set<fs::path>>()](const Companion& companion) mutable {
    const fs::path file = files->path(companion);
    const Finding found = files->provenance({}, force).of(file, companion.bytes);
    if (found.owner != Owner::program || !found.damage.empty()) return found.owner == Owner::person;
    if (!needed) needed = files->needed_by_kept_levels(force);
    return needed->contains(file);
  };
  return reading;
}

LevelFiles::Changes LevelFiles::replace(std::span<const Level> chain, std::span<const Companion> companions,
                                        std::span<const fs::path> inputs, bool force) const {
  const PhaseTimer timer(Phase::write);
  Changes changes;
  fs::path file;
  try {
    Provenance known = provenance(chain, force);
    Drafts drafts;
    const auto inspect = [&](const fs::path& name, std::string_view wanted) {
      const Finding found = known.of(file = name, wanted);
      if (found.owner == Owner::person) changes.left_alone.push_back(name);
      std::string fate = "is not kept";
      if (found.owner == Owner::unknown) {
        const fs::path copy = free_name_for_copy(name, neighbours_);
        drafts.add(copy, read_bytes(name));
        fate = "is kept as " + copy.filename().string();
      }
      if (!found.damage.empty()) {
        changes.notes.push_back(
            fmt::format("{} was damaged, and {}: {}", name.filename().string(), fate, found.damage));
      }
      return found.owner;
    };
    const auto write = [&](const fs::path& name, std::string_view bytes) {
      const Owner owner = inspect(name, bytes);
      if (owner != Owner::person) changes.outputs.push_back(name);
      if (owner != Owner::same && owner != Owner::person) drafts.add(name, bytes);
    };
    const auto is_refused = [&](const fs::path& companion, std::string_view deed) {
      if (!may_save_ || may_save_(companion)) return false;
      changes.notes.push_back(fmt::format("{} is not {}, as `needs.write` does not cover it; `*.lod*.*` would",
                                          companion.filename().string(), deed));
      return true;
    };

    // Levels in other formats are another chain's, until the last mesh of this name is gone.
    std::set<fs::path> stale(old_levels_.begin(), old_levels_.end());
    if (!chain.empty() || !namesakes_.empty()) {
      std::erase_if(stale, [&](const fs::path& level) { return format_of(level)->extension != extension_; });
    }
    const bool is_only_chain = namesakes_.empty() && stale.size() == old_levels_.size();
    for (size_t level = 0; level < chain.size(); ++level) {
      stale.erase(path(level));
      write(path(level), chain[level].bytes);
    }
    for (const fs::path& old : stale) {
      if (inspect(old, {}) == Owner::program) changes.removed.push_back(old);
    }
    const bool has_changed = !drafts.empty() || !changes.removed.empty();
    bool needs_materials = !changes.left_alone.empty();

    std::set<fs::path> unwanted(old_companions_.begin(), old_companions_.end());
    for (const fs::path& input : inputs)
      std::erase_if(unwanted, [&](const fs::path& old) { return old.lexically_normal() == input; });
    for (const Companion& companion : companions) {
      unwanted.erase(path(companion));
      if (!is_refused(path(companion), "written")) write(path(companion), companion.bytes);
    }
    // A sheet or report of the old levels would mislead.
    std::vector<fs::path> outdated;
    for (const fs::path& old : unwanted) {
      const Owner owner = is_only_chain && has_changed ? inspect(old, {}) : Owner::absent;
      if (owner == Owner::program) outdated.push_back(old);
      needs_materials |= owner == Owner::person && old.extension() == ".mtl";
    }
    if (needs_materials) std::erase_if(outdated, is_material);
    std::erase_if(outdated, [&](const fs::path& old) { return is_refused(old, "removed"); });

    changes.changed = drafts.publish();
    outdated.insert(outdated.end(), changes.removed.begin(), changes.removed.end());
    for (const fs::path& old : outdated) fs::remove(file = changes.changed.emplace_back(old));
  } catch (const std::system_error& failure) {
    throw MeshError(fmt::format("cannot write {}: {}", file.string(), failure.code().message()));
  }
  return changes;
}

std::optional<fs::path> rival_of(const fs::path& mesh, const LevelFiles& files, const SettingsFor& settings_for) {
  const Settings& ours = settings_for(mesh);
  for (const fs::path& other : files.namesakes()) {
    const Settings& theirs = settings_for(other);
    if (&level_format(other, theirs) == &level_format(mesh, ours) || (ours.sheet && theirs.sheet) ||
        (ours.report && theirs.report)) {
      return other;
    }
  }
  return std::nullopt;
}

MeshError rivalry(const fs::path& rival) {
  return MeshError(
      fmt::format("{} would write the same levels, sheet or report; rename one of the two", rival.string()));
}

}  // namespace lodchain
