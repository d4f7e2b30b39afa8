#include "tests/lodchain/gltf_helpers.hpp"

#include <cstring>
#include <numbers>

#include "runner/os/os.hpp"

namespace lodchain {

size_t Glb::view(std::string_view bytes) {
  document["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes.size()}});
  buffer.append(bytes).append(-bytes.size() % 4, '\0');
  return document["bufferViews"].size() - 1;
}

void Glb::add_mesh(const Mesh& mesh) {
  json added{{"attributes", {{"POSITION", accessor(mesh.positions, "VEC3")}}}};
  if (!mesh.indices.empty()) added["indices"] = accessor(mesh.indices, "SCALAR", 5125);
  if (!mesh.normals.empty()) added["attributes"]["NORMAL"] = accessor(mesh.normals, "VEC3");
  if (!mesh.uvs.empty()) added["attributes"]["TEXCOORD_0"] = accessor(mesh.uvs, "VEC2");
  document["meshes"].push_back({{"primitives", json::array({added})}});
}

std::string Glb::bytes() const {
  json whole = document;
  whole["buffers"][0]["byteLength"] = buffer.size();
  std::string text = whole.dump();
  text.append(-text.size() % 4, ' ');
  const auto word = [](size_t value) { return std::string(raw(std::vector{static_cast<uint32_t>(value)})); };
  return "glTF" + word(2) + word(28 + text.size() + buffer.size()) + word(text.size()) + "JSON" + text +
         word(buffer.size()) + std::string("BIN\0", 4) + buffer;
}

Glb elbow(float factor) {
  const Mesh tube = test::grid_mesh(16, 40, [&](float u, float v) {
    const float angle = u == 1 ? 0 : -2 * std::numbers::pi_v<float> * u;
    return Vec3{0.2F * std::cos(angle), 2 * v, 0.2F * std::sin(angle)} * factor;
  });
  Glb glb(tube);
  std::vector<Vec4> weights;
  for (const Vec2& uv : tube.uvs) {
    const float upper = std::clamp((uv[1] - 0.4F) * 5, 0.0F, 1.0F);
    weights.push_back({1 - upper, upper, 0, 0});
  }
  glb.primitive()["attributes"]["WEIGHTS_0"] = glb.accessor(weights, "VEC4");
  glb.primitive()["attributes"]["JOINTS_0"] =
      glb.accessor(std::vector(weights.size(), std::array<uint8_t, 4>{0, 1, 0, 0}), "VEC4", 5121);
  const float k = 1 / factor, half = std::sqrt(0.5F);
  const std::vector<std::array<float, 16>> binds{{k, 0, 0, 0, 0, k, 0, 0, 0, 0, k, 0, 0, 0, 0, 1},
                                                 {k, 0, 0, 0, 0, k, 0, 0, 0, 0, k, 0, 0, -1, 0, 1}};
  glb.document.update(json::parse(R"({
    "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0, "skin": 0}, {"name": "Upper", "children": [2]}, {"name": "Lower", "translation": [0, 1, 0]}],
    "skins": [{"joints": [1, 2]}],
    "animations": [{"name": "Bend", "channels": [{"sampler": 0, "target": {"node": 2, "path": "rotation"}}]}]})"));
  glb.document["skins"][0]["inverseBindMatrices"] = glb.accessor(binds, "MAT4");
  glb.document["animations"][0]["samplers"][0] = {
      {"input", glb.accessor(std::vector<float>{0, 1}, "SCALAR")},
      {"output", glb.accessor(std::vector<Vec4>{{0, 0, 0, 1}, {0, 0, half, half}}, "VEC4")}};
  return glb;
}

json document_of(const std::string& level) {
  if (!level.starts_with("glTF")) return json::parse(level);
  uint32_t size = 0;
  std::memcpy(&size, &level[12], sizeof size);
  return json::parse(level.substr(20, size));
}

std::optional<std::string> validator_errors(const std::vector<std::filesystem::path>& files) {
  if (!std::filesystem::exists(SOURCE_FOLDER "/.deps/node_modules/gltf-validator")) return std::nullopt;
  runner::os::Command command{{"node", SOURCE_FOLDER "/tests/lodchain/validate_gltf.js"}};
  command.arguments.insert(command.arguments.end(), files.begin(), files.end());
  const runner::os::Finished finished = runner::os::run(command);
  return finished.ok() ? finished.output : "the validator failed: " + finished.errors;
}

}  // namespace lodchain
