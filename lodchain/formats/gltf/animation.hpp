#pragma once

#include "lodchain/formats/gltf/document.hpp"
#include "lodchain/formats/gltf/node_state.hpp"

namespace lodchain::gltf {

// The channels of one animation that move nodes or morph their meshes.
class Animation {
 public:
  Animation(Document& document, const Json& described);

  // `share` runs from 0 at its start to 1 at its end.
  void apply(double share, std::vector<NodeState>& states) const;

 private:
  struct Channel {
    size_t node;
    std::string path;
    bool is_step, is_cubic;
    std::vector<float> times, values;
    size_t width;

    std::vector<double> at(double time) const;
  };

  std::vector<Channel> channels_;
  float start_ = std::numeric_limits<float>::max(), end_ = std::numeric_limits<float>::lowest();
};

}  // namespace lodchain::gltf
