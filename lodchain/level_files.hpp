// A chain on disk: which files are a mesh's levels, and replacing them.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>

#include "lodchain/chain.hpp"
#include "lodchain/error.hpp"
#include "lodchain/listings.hpp"
#include "lodchain/ownership.hpp"
#include "lodchain/provenance.hpp"

namespace lodchain {

// Whether the name is that of a mesh to cut.
bool is_source(const std::filesystem::path& file);

// The format that a source's levels have under these settings. Throws MeshError if they cannot.
const Format& level_format(const std::filesystem::path& mesh, const Settings& settings);

class LevelFiles {
 public:
  // `mesh` is a source's name; the file need not exist. `generated` and `may_save` are as in Job.
  LevelFiles(std::filesystem::path mesh, const Format& level_format, Listings& listings,
             std::set<std::filesystem::path> generated = {},
             std::function<bool(const std::filesystem::path&)> may_save = nullptr);

  std::filesystem::path path(size_t level) const;
  std::filesystem::path path(const Companion& companion) const;
  // The levels on disk that are in this format, by number.
  std::map<size_t, std::filesystem::path> saved() const;
  // The other sources there are whose names differ only in their extension.
  const std::vector<std::filesystem::path>& namesakes() const { return namesakes_; }

  // The numbers of the levels that `replace` will neither write nor remove, since a person's file has their name.
  std::set<size_t> taken(std::span<const Level> chain, bool force) const;
  // Sets `reading.is_taken`, which spares a person's files and those that a person's level needs.
  Reading& guiding(Reading& reading, bool force) const;

  struct Changes {
    std::vector<std::filesystem::path> changed;  // Every file that was written or removed.
    std::vector<std::filesystem::path> outputs;  // The chain's files, also those that were right already.
    std::vector<std::filesystem::path> removed;
    std::vector<std::filesystem::path> left_alone;  // A person's, unless forced.
    std::vector<std::string> notes;
  };
  // Writes all that is new before any old level goes. An empty chain removes the levels. None of `inputs`, the files
  // that the mesh names, is removed, and no companion that `may_save` refuses is touched. Throws MeshError.
  Changes replace(std::span<const Level> chain, std::span<const Companion> companions,
                  std::span<const std::filesystem::path> inputs, bool force) const;

 private:
  Provenance provenance(std::span<const Level> chain, bool force) const;
  std::set<std::filesystem::path> needed_by_kept_levels(bool force) const;

  std::filesystem::path mesh_;
  std::string_view extension_;
  std::set<std::filesystem::path> generated_;
  std::function<bool(const std::filesystem::path&)> may_save_;
  std::vector<std::string> neighbours_;  // Every name that begins like the mesh's.
  std::vector<std::filesystem::path> namesakes_, old_levels_, old_companions_;
};

// Another mesh that has levels, a sheet or a report of the same name.
std::optional<std::filesystem::path> rival_of(const std::filesystem::path& mesh, const LevelFiles& files,
                                              const SettingsFor& settings_for);
MeshError rivalry(const std::filesystem::path& rival);

}  // namespace lodchain
