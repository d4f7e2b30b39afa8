// How far each blend shape is applied when no take plays. Assimp reads this but does not pass it on.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace fbx_to_glb {

class ShapeWeights {
 public:
  explicit ShapeWeights(std::string_view file);

  // From 0 to 1. Throws MeshError if shapes of this name differ in it.
  float of(std::string_view shape) const;

 private:
  void add(std::string_view channel, float weight);

  std::map<std::string, std::set<float>, std::less<>> by_name_;
};

}  // namespace fbx_to_glb
