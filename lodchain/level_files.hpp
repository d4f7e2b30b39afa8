// A chain on disk: which files are a mesh's levels, and replacing them.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <span>

#include "lodchain/chain.hpp"

namespace lodchain {

// Whether the name is like hero.lod2.obj.
bool is_level(const std::filesystem::path& file);
// Whether the name is that of a mesh to cut.
bool is_source(const std::filesystem::path& file);

// The names in each folder, read once however many meshes it holds. Safe to share between threads.
class Listings {
 public:
  std::span<const std::string> starting_with(const std::filesystem::path& folder, const std::string& prefix);

 private:
  std::mutex mutex_;
  std::map<std::filesystem::path, std::vector<std::string>> folders_;
};

class LevelFiles {
 public:
  // `mesh` is a source's name; the file need not exist.
  LevelFiles(std::filesystem::path mesh, Listings& listings);

  std::filesystem::path path(size_t level) const;
  // The files there are whose levels have these names: normally the mesh alone.
  const std::vector<std::filesystem::path>& sources() const { return sources_; }

  struct Changes {
    std::vector<std::filesystem::path> removed;
    std::vector<std::filesystem::path> left_alone;  // A person's, unless forced.
  };
  // Writes all of `chain` before any old level goes. An empty chain removes the levels. Throws MeshError.
  Changes replace(std::span<const Level> chain, bool force) const;

 private:
  std::filesystem::path mesh_;
  std::vector<std::filesystem::path> sources_;
  std::vector<std::filesystem::path> old_levels_;
};

}  // namespace lodchain
