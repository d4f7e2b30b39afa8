#pragma once

#include "lodchain/bake/projector.hpp"
#include "lodchain/bake/target.hpp"
#include "lodchain/formats/format.hpp"

namespace lodchain {

// Gives levels of a source new UVs, and maps of what the source shows there.
class Baker {
 public:
  // `palette` is the source's, with all maps. Both must outlive it.
  Baker(const Model& source, const Palette& palette, Preset preset, Remaking remaking)
      : source_(source), palette_(palette), preset_(preset), remaking_(remaking), projector_(source, palette) {}

  const Model& source() const { return source_; }
  const Palette& palette() const { return palette_; }
  // `shape` is a level of the target's model, with complete meshes. The result is remade from the source.
  Model bake(Shape shape, const BakeTarget& target, size_t side, Repairs& repairs) const;

 private:
  class LevelBake;

  const Model& source_;
  const Palette& palette_;
  Preset preset_;
  Remaking remaking_;
  Projector projector_;
};

}  // namespace lodchain
