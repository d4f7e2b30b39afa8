// The values that a take gives to properties.
#pragma once

#include <map>
#include <optional>

#include "lodchain/fbx_to_glb/keys.hpp"

namespace lodchain::fbx_to_glb {

// One of the file's animation stacks. Times are in seconds from its start.
class Take {
 public:
  std::string name;

  Take() = default;  // Moves nothing.
  // Throws MeshError.
  Take(const Document& document, const Object& stack);

  // A property that is one number has it in x.
  Vec3d value(const Object& object, std::string_view property, Vec3d at_rest, double time) const;
  // In no order, and with repeats.
  void add_key_times(const Object& object, std::string_view property, std::vector<double>& times) const;

 private:
  // What one layer does to one property.
  struct Track {
    std::array<Curve, 3> curves;
    std::array<std::optional<double>, 3> defaults;  // For the components that have no keys.
    double weight = 1;
    bool adds = false;
  };

  static Track read_track(const Document& document, const Object& curve_node, double tick);

  std::map<std::pair<const Object*, std::string_view>, std::vector<Track>> tracks_;  // From the lowest layer up.
  double start_ = 0, stop_ = 0;
};

}  // namespace lodchain::fbx_to_glb
