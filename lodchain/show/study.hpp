// A mesh in memory with its chains, for a person to judge. Writes no file.
#pragma once

#include <deque>

#include "lodchain/level_files.hpp"
#include "lodchain/loading.hpp"
#include "lodchain/verdict.hpp"

namespace lodchain {

// A level that is a model of its own: a remade one, or one that was read from its file.
struct OwnModel {
  // Decoded when it is first drawn, but for the images that `of_source` has.
  const Palette& palette(const Palette& of_source) const;

  std::shared_ptr<const Model> model;
  std::optional<Frame> frame;  // Only of one that was read: the mesh's, in the level's space.

 private:
  mutable std::once_flag decoding_;
  mutable std::optional<Palette> palette_;
};

struct StudiedLevel {
  enum class Standing {
    unsaved,
    current,   // Its file has the bytes that a run would write now.
    outdated,  // A program wrote its file, from another source or with other settings.
    persons,
    unreadable,
  };
  size_t number = 0;
  Standing standing = Standing::unsaved;
  std::filesystem::path file;
  size_t triangles = 0;
  Scores scores;
  Shape shape;  // Of the mesh's model, unless it has its own.
  std::unique_ptr<OwnModel> own;
  std::string error;  // Why it is unreadable.

  // Whether it is shown as its file has it, since that is not what the settings give.
  bool is_foreign() const { return own && own->frame; }
};

struct StudiedChain {
  Settings settings;
  std::vector<StudiedLevel> levels;
  bool is_outdated = false;  // A run would write or remove a level.
  bool source_fits = false, lod0_fits = false;
  Readiness readiness;
  std::vector<std::string> repairs;  // What was done to lod0.
};

// Safe to share between threads.
class Study {
 public:
  // Throws what `failure_of` catches; `reading` then still tells which side files were looked for.
  Study(std::shared_ptr<Reading> reading, const LevelFiles& files, const Settings& settings);

  const Model& model() const { return loaded_.model(); }
  const Palette& palette() const { return palette_; }
  const std::vector<std::string>& notes() const { return reading_->notes; }
  // Roughly, in bytes.
  size_t memory() const;

  // The level files, or where there are none, what a run would make.
  const StudiedChain& chain() const { return chain_; }
  // What other settings would give. The last few are kept. Throws MeshError.
  std::shared_ptr<const StudiedChain> preview(double looks, size_t cap) const;

 private:
  void add_saved_levels(const LevelFiles& files, std::vector<Level>& fresh);
  std::unique_ptr<OwnModel> load_foreign(const std::filesystem::path& file, std::string bytes) const;
  void judge(StudiedChain& chain, Level fresh, CapSearch search) const;

  std::shared_ptr<Reading> reading_;
  LoadedMesh loaded_;
  Palette palette_;
  StudiedChain chain_;
  mutable std::mutex previewing_;
  mutable std::deque<std::shared_ptr<const StudiedChain>> previews_;
};

}  // namespace lodchain
