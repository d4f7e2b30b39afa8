// Holds lod0 against its source as a player sees both from near by, with every map.
#pragma once

#include <memory>

#include "lodchain/measure/palette.hpp"

namespace lodchain {

struct CloseLook {
  double error = 0;  // The root mean square difference of the whole model's pictures, in sRGB steps from 0 to 255.
  double score = 1;  // On the scale of `surface`, at the worst place.
};

class CloseUp {
 public:
  // A player can walk up to the parts of a large scene, but sees an avatar item only as a whole.
  enum class Zoom { whole, parts };

  // `palette` is the source's, with all maps. Both must outlive it.
  CloseUp(const Model& source, const Palette& palette, Zoom zoom);
  ~CloseUp();

  CloseLook judge(const Shape& level) const;
  CloseLook judge(const Model& remade) const;

 private:
  struct Shots;
  std::unique_ptr<Shots> shots_;
};

}  // namespace lodchain
