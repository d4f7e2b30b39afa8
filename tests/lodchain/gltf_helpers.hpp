#pragma once

#include <filesystem>

#include <nlohmann/json.hpp>

#include "tests/lodchain/helpers.hpp"

namespace lodchain {

using nlohmann::json;

template <typename T>
std::string_view raw(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// A GLB in the making, which shares no code with the product's writer. Node 0 shows mesh 0.
struct Glb {
  json document = json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]})");
  std::string buffer;

  Glb() = default;
  explicit Glb(const Mesh& mesh) { add_mesh(mesh); }

  size_t view(std::string_view bytes);
  template <typename T>
  size_t accessor(const std::vector<T>& values, const char* type, int component = 5126) {
    document["accessors"].push_back(
        {{"bufferView", view(raw(values))}, {"type", type}, {"componentType", component}, {"count", values.size()}});
    return document["accessors"].size() - 1;
  }
  void add_mesh(const Mesh& mesh);
  json& primitive(size_t mesh = 0) { return document["meshes"][mesh]["primitives"][0]; }
  std::string bytes() const;
};

// An upright tube, 2 high, whose upper half follows a second joint. An animation turns that joint by a right angle.
// The vertices are stored `factor` times too large, and the bind matrices undo that.
Glb elbow(float factor = 1);

// The JSON of a level, GLB or not.
json document_of(const std::string& level);
// What Khronos's validator objects to. Nothing where it is not installed.
std::optional<std::string> validator_errors(const std::vector<std::filesystem::path>& files);

}  // namespace lodchain
