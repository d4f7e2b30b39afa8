#pragma once

#include "lodchain/formats/gltf/document.hpp"
#include "lodchain/formats/gltf/primitive.hpp"

namespace lodchain::gltf {

// For each of a document's meshes.
using Primitives = std::vector<std::vector<Primitive>>;

// Writes a document again with each level's geometry. All that levels share is printed and packed once.
class Levels final : public LevelWriter {
 public:
  // `shared` has the data that `document` refers to. Its own buffers, views, accessors and primitives are ignored.
  Levels(Json document, Packer shared, Primitives meshes, const Model& model, bool is_binary);

  std::string encode(const Shape& level) const override;

 private:
  std::string write_mesh(size_t mesh, const Shape& level, Packer& packer) const;
  std::string nodes_and_animations_without(const std::vector<bool>& is_gone) const;

  const Model& model_;
  bool is_binary_;
  Packer shared_;
  Primitives meshes_;
  std::vector<std::string> mesh_members_;
  std::string fixed_text_, nodes_text_, animations_text_;
  Json nodes_;
  Json morphing_animations_;  // All of the animations if any sets morph weights, which a mesh that is gone lacks.
};

}  // namespace lodchain::gltf
