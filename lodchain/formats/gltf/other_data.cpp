#include "lodchain/formats/gltf/other_data.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "lodchain/formats/gltf/primitive_read.hpp"

namespace lodchain::gltf {

namespace {

class Sorter {
 public:
  explicit Sorter(Document& document)
      : document_(document),
        accessors_(list(document.json, "accessors").size()),
        views_(list(document.json, "bufferViews").size()) {}

  Packer keep(const Embedded& images) && {
    sort_accessors();
    sort_views(images);
    packer_.views.items.resize(views_.size());
    packer_.accessors.items.resize(accessors_.size());
    for (size_t view = 0; view < views_.size(); ++view) {
      if (views_[view] != Use::geometry) keep_view(view);
    }
    for (size_t accessor = 0; accessor < accessors_.size(); ++accessor) {
      if (accessors_[accessor] != Use::geometry) keep_accessor(accessor);
    }
    const Json& described = list(document_.json, "accessors");
    tbb::parallel_for(size_t{0}, accessors_.size(), [&](size_t accessor) {
      if (accessors_[accessor] != Use::geometry) packer_.accessors.items[accessor] = text_of(described[accessor]);
    });
    return std::move(packer_);
  }

 private:
  // What nothing is known to use may be an extension's. The later of two uses wins.
  enum class Use { unknown, geometry, other };

  void mark_accessor(const Json& reference, Use use) {
    if (reference.is_null()) return;
    Use& marked = accessors_[document_.index("accessors", reference)];
    marked = std::max(marked, use);
  }

  void mark_accessors(const Json& references, Use use) {
    for (const Json& reference : references) mark_accessor(reference, use);
  }

  void mark_view(const Json& owner, Use use) {
    if (!owner.contains("bufferView")) return;
    Use& marked = views_[document_.index("bufferViews", owner["bufferView"])];
    marked = std::max(marked, use);
  }

  void sort_accessors() {
    for (const Json& mesh : list(document_.json, "meshes")) {
      for (const Json& primitive : list(mesh, "primitives")) {
        const Use use = has_triangles(primitive) ? Use::geometry : Use::other;
        mark_accessor(member(primitive, "indices"), use);
        mark_accessors(member(primitive, "attributes"), use);
        for (const Json& target : list(primitive, "targets")) mark_accessors(target, use);
        mark_view(extension(primitive, draco_extension), use);
      }
    }
    // Exporters merge accessors that happen to be equal.
    for (const Json& node : list(document_.json, "nodes")) {
      mark_accessors(member(extension(node, "EXT_mesh_gpu_instancing"), "attributes"), Use::other);
    }
    for (const Json& animation : list(document_.json, "animations")) {
      for (const Json& sampler : list(animation, "samplers")) {
        for (const char* key : {"input", "output"}) mark_accessor(member(sampler, key), Use::other);
      }
    }
  }

  void sort_views(const Embedded& embedded) {
    for (size_t index = 0; index < accessors_.size(); ++index) {
      const Json& accessor = document_.json["accessors"][index];
      const bool is_geometry = accessors_[index] == Use::geometry;
      if (is_geometry) mark_view(accessor, Use::geometry);
      for (const char* key : {"indices", "values"}) {
        mark_view(member(member(accessor, "sparse"), key), is_geometry ? Use::geometry : Use::other);
      }
    }
    const Json& images = list(document_.json, "images");
    for (size_t i = 0; i < images.size(); ++i) mark_view(images[i], embedded.contains(i) ? Use::geometry : Use::other);
  }

  void keep_view(size_t index) {
    const std::string_view bytes = document_.view(index);
    if (bytes.empty()) return;
    document_.claim(bytes.size());
    Json& view = document_.json["bufferViews"][index];
    packer_.views.items[index] = fmt::format("{{{}{}}}", packer_.place(bytes), other_members(view));
  }

  static std::string other_members(const Json& view) {
    Json others;
    for (const auto& [key, value] : view.items()) {
      if (key != "buffer" && key != "byteOffset" && key != "byteLength") others[key] = value;
    }
    for (const char* name : meshopt_extensions) drop_extension(others, name);
    return members_of(others);
  }

  // One that shares a view with geometry gets a view of its own.
  void keep_accessor(size_t index) {
    Json& accessor = document_.json["accessors"][index];
    if (!accessor.contains("bufferView")) return;
    const std::string_view bytes = document_.elements_of(accessor);
    const size_t view = whole_at(accessor, "bufferView");
    if (views_[view] != Use::geometry || bytes.empty()) return;
    document_.claim(bytes.size());
    accessor["bufferView"] = packer_.add_view(bytes, other_members(document_.item("bufferViews", view)));
    accessor.erase("byteOffset");
  }

  Document& document_;
  std::vector<Use> accessors_, views_;
  Packer packer_;
};

}  // namespace

Packer keep_other_data(Document& document, const Embedded& images) {
  return Sorter(document).keep(images);
}

}  // namespace lodchain::gltf
