#include "lodchain/formats/gltf/scale.hpp"

#include "lodchain/error.hpp"

#include "lodchain/formats/gltf/cures.hpp"
#include "lodchain/formats/gltf/other_data.hpp"
#include "lodchain/formats/gltf/references.hpp"
#include "lodchain/formats/scaling.hpp"

namespace lodchain::gltf {

namespace {

constexpr size_t matrix_offset = 12;

class Scaler {
 public:
  Scaler(Document& document, double factor) : document_(document), json_(document.json), factor_(factor) {}

  void scale() {
    for (Json& node : items_of(json_, "nodes")) scale_node(node);
    for (Json& skin : items_of(json_, "skins")) scale_accessor(&skin, "inverseBindMatrices");
    for (Json& animation : items_of(json_, "animations")) scale_animation(animation);
    for (Json& mesh : items_of(json_, "meshes")) {
      for (Json& primitive : items_of(mesh, "primitives")) scale_points_or_lines(primitive);
    }
    for (Json& camera : items_of(json_, "cameras")) {
      for (Json& lens : camera) scale_numbers(&lens, {"znear", "zfar", "xmag", "ymag"});
    }
    for (Json& material : items_of(json_, "materials")) {
      scale_numbers(find_extension(material, "KHR_materials_volume"), {"thicknessFactor", "attenuationDistance"});
    }
    if (Json* lights = find_extension(json_, "KHR_lights_punctual")) {
      for (Json& light : items_of(*lights, "lights")) scale_numbers(&light, {"range"});
    }
  }

 private:
  void scale_number(Json& number) const {
    if (number.is_number()) number = number.get<double>() * factor_;
  }

  void scale_numbers(Json* owner, std::initializer_list<const char*> keys) const {
    for (const char* key : keys) {
      if (owner != nullptr && owner->contains(key)) scale_number((*owner)[key]);
    }
  }

  void scale_node(Json& node) {
    for (Json& number : items_of(node, "translation")) scale_number(number);
    const std::span<Json> matrix = items_of(node, "matrix");
    for (size_t i = matrix_offset; i + 1 < matrix.size(); ++i) scale_number(matrix[i]);
    if (Json* copies = find_extension(node, "EXT_mesh_gpu_instancing")) {
      scale_accessor(find_member(*copies, "attributes"), "TRANSLATION");
    }
  }

  // A channel gets a sampler of its own, since one that sets a scale may share it.
  void scale_animation(Json& animation) {
    for (Json& channel : items_of(animation, "channels")) {
      const auto [node, path] = target_of(channel);
      if (!node || path != "translation") continue;
      Json sampler = list(animation, "samplers").at(whole_at(channel, "sampler"));
      scale_accessor(&sampler, "output");
      channel["sampler"] = append(animation, "samplers", std::move(sampler));
    }
  }

  void scale_points_or_lines(Json& primitive) {
    if (!extension(primitive, draco_extension).is_null()) {
      throw MeshError("`size` cannot scale its compressed points; export it without Draco");
    }
    scale_accessor(find_member(primitive, "attributes"), "POSITION");
    for (Json& target : items_of(primitive, "targets")) scale_accessor(&target, "POSITION");
  }

  // Makes a new one, since exporters merge accessors that happen to be equal.
  void scale_accessor(Json* owner, std::string_view key) {
    Json* reference = owner == nullptr ? nullptr : find_member(*owner, key);
    if (reference == nullptr) return;
    const auto [made, is_new] = made_.try_emplace(document_.index("accessors", *reference));
    if (is_new) {
      Stream stream = document_.read(*reference);
      const size_t first = stream.layout.width == 16 ? matrix_offset : 0;
      for (size_t i = 0; i < stream.count(); ++i) {
        for (size_t k = first; k < std::min(first + 3, stream.layout.width); ++k) {
          stream[i][k] = static_cast<float>(stream[i][k] * factor_);
        }
      }
      made->second = append(json_, "accessors", document_.item("accessors", *reference));
      document_.replace(made->second, stream.values);
      if (key == "POSITION") cure_bounds(document_, made->second);
    }
    *reference = made->second;
  }

  Document& document_;
  Json& json_;
  double factor_;
  std::map<size_t, size_t> made_;
};

}  // namespace

Draft scaled(Levels&& levels, double factor) {
  Reading none;
  Document document(levels.skeleton(), none);
  Scaler(document, factor).scale();
  drop_idle_channels(document.json["animations"], list(document.json, "nodes"));
  drop_unused_data(document.json);
  Draft draft = std::move(levels).release();
  draft.shared = keep_other_data(document, draft.images);
  for (size_t mesh = 0; mesh < draft.meshes.size(); ++mesh) {
    auto copied = list(list(document.json, "meshes")[mesh], "primitives").begin();
    for (Primitive& primitive : draft.meshes[mesh]) {
      if (primitive.is_verbatim) primitive.members = members_of(*copied++);
      scale_mesh(primitive.unplaced, factor);
    }
  }
  draft.json = std::move(document.json);
  return draft;
}

}  // namespace lodchain::gltf
