#pragma once

#include "lodchain/formats/format.hpp"
#include "lodchain/measure/measure.hpp"
#include "lodchain/settings.hpp"
#include "lodchain/uncut_parts.hpp"

namespace lodchain {

struct Level {
  size_t triangles = 0;
  Scores scores;
  int cuts = 1;  // The tries that it took.
  std::string bytes;
  Shape shape;  // Only in a lod0 that was cut, or where the settings ask for a sheet or a report.
  // A level that was repaired or baked is a model of its own, and has no `shape`. Then so are all of its chain.
  std::shared_ptr<const Model> remade;
  // These two are only in a remade lod0.
  std::vector<std::string> repairs;   // What was done, a line each.
  std::vector<Companion> companions;  // In place of the writer's.
};

inline bool passes(Scores scores, const Settings& settings) {
  return scores.looks >= settings.looks && scores.surface >= settings.surface;
}

// For a chain whose bytes nobody needs.
class NoWriter : public LevelWriter {
 public:
  explicit NoWriter(Remaking remaking = Remaking::all_maps) : remaking_(remaking) {}

  std::string encode(const Shape& /*level*/) const override { return {}; }
  Remaking remaking() const override { return remaking_; }
  RemadeFiles encode_remade(std::span<const Model> levels) const override {
    return {std::vector<std::string>(levels.size())};
  }

 private:
  Remaking remaking_;
};

// lod0 and every later level that passes both measures, encoded. Touches no file. Cages and what `settings.keep` names
// are spared once `mark_uncut_parts` has marked them in the model.
std::vector<Level> make_chain(const Model& model, const LevelWriter& writer, const Settings& settings);

// Marks them first, and scales the source to `settings.size`.
std::vector<Level> make_chain(Source& source, const Settings& settings);

}  // namespace lodchain
