#pragma once

#include "lodchain/bake/blank.hpp"
#include "lodchain/fit/guided_cutter.hpp"

namespace lodchain {

// Cuts a blank to the shapes that are baked. Those of an avatar item are watertight, unless `is_open` says otherwise.
class BlankCutter {
 public:
  BlankCutter(Blank blank, const Palette& palette, const Settings& settings, Repairs& repairs);
  BlankCutter(const BlankCutter&) = delete;
  BlankCutter& operator=(const BlankCutter&) = delete;

  struct Cut {
    Shape shape;  // Its meshes are complete.
    bool is_open = false;
  };

  std::span<const Treatment> treatments() const { return blank_.treatments; }
  // With about this share of lod0's triangles, and never more than the caps.
  Cut cut(double share) const;

 private:
  Blank blank_;
  const Settings& settings_;
  GuidedCutter cutter_;
};

}  // namespace lodchain
