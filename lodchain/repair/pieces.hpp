// Divides a mesh that is over Roblox's limit into compact pieces, by a k-d tree of its triangles' centres.
#pragma once

#include "lodchain/model.hpp"

namespace lodchain {

// The first mesh that it divides sets its planes, so that the levels of a chain have the same pieces.
class Partition {
 public:
  // For meshes of up to `triangles`, of which a piece takes `most`.
  Partition(size_t triangles, size_t most) : most_(most), planes_((triangles + most - 1) / most) {}

  size_t pieces() const { return planes_.size(); }
  // Each piece has its own copy of the vertices along its border. In a later mesh, some may be empty.
  std::vector<Mesh> divide(const Mesh& mesh, const Transform& place);

 private:
  struct Centre {
    std::array<double, 3> place;
    uint32_t triangle;
  };
  struct Plane {
    size_t axis;
    double at;
  };

  void assign(std::span<Centre> centres, size_t first, size_t count, std::vector<uint32_t>& piece_of);

  size_t most_;
  std::vector<std::optional<Plane>> planes_;  // Each by the first piece beyond it.
};

}  // namespace lodchain
