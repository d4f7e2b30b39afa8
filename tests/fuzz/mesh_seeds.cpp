#include "tests/fuzz/mesh_seeds.hpp"

#include "lodchain/formats/flatten.hpp"
#include "lodchain/image/png.hpp"
#include "tests/support/meshes.hpp"

namespace fuzz {
namespace {

using namespace lodchain;

constexpr const char* obj = R"(mtllib a.mtl
o Box
v 0 0 0 1 0 0
v 1 0 0 0 1 0
v 1 1 0 0 0 1
v 0 1 0 1 1 1
v .5 .25 1e0 1 1 1
vt 0 0
vt 1 0.5
vt 0 1
vn 0 0 -1
usemtl wood
s 1
f 4/1/1 3/2/1 2/3/1 1/1/1
g lid # of the box
usemtl leaf
f 1/1 2/2 \
 -1/3
f 2//1 3//1 5//1
o Box_Att
f 3 4 1 5 2
l 1 2
)";

constexpr const char* mtl = R"(newmtl wood
Kd 0.5 0.25 1
d 0.9
map_Kd -s 2 2 1 -o 0.5 0 -clamp on a.png
newmtl leaf
Tr 0.25
map_d -imfchan m textures\a.png
)";

// Node 0 is skinned and has a morph target; node 3 shows the same buffer as a strip, with instances.
constexpr std::string_view gltf = R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0,1,3]}],
"extensionsUsed":["KHR_texture_transform","EXT_mesh_gpu_instancing"],
"nodes":[{"mesh":0,"skin":0},{"name":"Hip","children":[2],"scale":[1,2,1]},{"translation":[0,1,0],"rotation":[0,0,0,1]},
{"mesh":1,"matrix":[1,0,0,0,0,1,0,0,0,0,-1,0,2,0,0,1],
"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}],
"skins":[{"joints":[1,2]}],
"meshes":[{"weights":[0.5],"primitives":[{"indices":1,"material":0,"targets":[{"POSITION":6}],
"attributes":{"POSITION":0,"TEXCOORD_0":2,"JOINTS_0":3,"WEIGHTS_0":4,"COLOR_0":4}}]},
{"primitives":[{"mode":5,"attributes":{"POSITION":0,"NORMAL":0,"TANGENT":4}}]}],
"animations":[{"samplers":[{"input":5,"output":4,"interpolation":"LINEAR"},{"input":5,"output":5}],
"channels":[{"sampler":0,"target":{"node":2,"path":"rotation"}},{"sampler":1,"target":{"node":0,"path":"weights"}}]}],
"materials":[{"alphaMode":"MASK","alphaCutoff":0.5,"doubleSided":true,"pbrMetallicRoughness":{
"baseColorFactor":[1,1,1,1],"baseColorTexture":{"index":0,"extensions":{"KHR_texture_transform":{"scale":[2,2]}}}}}],
"textures":[{"source":0,"sampler":0}],"samplers":[{"wrapS":33071}],"images":[{"uri":"a.png"}],
"accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":4},
{"bufferView":2,"componentType":5121,"type":"SCALAR","count":12},
{"bufferView":1,"componentType":5123,"normalized":true,"type":"VEC2","count":4},
{"bufferView":2,"byteOffset":12,"componentType":5121,"type":"VEC4","count":4},
{"bufferView":1,"componentType":5126,"type":"VEC4","count":4},
{"bufferView":3,"componentType":5126,"type":"SCALAR","count":4},
{"componentType":5126,"type":"VEC3","count":4,
"sparse":{"count":2,"indices":{"bufferView":2,"componentType":5121},"values":{"bufferView":0}}}],
"bufferViews":[{"buffer":0,"byteLength":48},{"buffer":0,"byteOffset":48,"byteLength":64,"byteStride":16},
{"buffer":0,"byteOffset":112,"byteLength":28},{"buffer":0,"byteOffset":140,"byteLength":16}],
"buffers":[{"uri":"a.bin","byteLength":156}]})";

template <typename T>
std::string packed(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

std::string gltf_buffer() {
  return packed<float>({0, 0, -1, 1, 0, 0, 0, 1, 0, 0, 0, 1}) +
         packed<float>({1, 0, 0, 0, 0.6F, 0.8F, 0, 0, 0, 1, 0, 0, 0.8F, 0.6F, 0, 0}) +
         packed<uint8_t>({0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}) +
         packed<float>({0, 0.25F, 0.5F, 1});
}

std::string glb() {
  std::string text(gltf);
  constexpr std::string_view uri = R"("uri":"a.bin",)";
  text.erase(text.find(uri), uri.size());
  text.append(-text.size() % 4, ' ');
  const auto word = [](size_t value) { return packed({static_cast<uint32_t>(value)}); };
  const std::string buffer = gltf_buffer();
  return "glTF" + word(2) + word(28 + text.size() + buffer.size()) + word(text.size()) + "JSON" + text +
         word(buffer.size()) + "BIN" + '\0' + buffer;
}

std::string converted(const std::string& bytes, const char* from, const char* to) {
  Reading reading{from};
  const auto source = format_of(from)->load(bytes, reading);
  if (format_of(to)->is_flat) source->model = flattened(std::move(source->model));
  return format_of(to)->writer_for(source->model, reading)->encode(source->model.shape);
}

std::string roblox_chunk(std::string name, const std::string& content) {
  name.resize(8);
  return name + packed<uint32_t>({1, static_cast<uint32_t>(content.size())}) + content;
}

}  // namespace

std::map<std::string, std::string> sound_files() {
  return {{"a.obj", obj},
          {"a.mtl", mtl},
          {"a.bin", gltf_buffer()},
          {"a.png", encode_png({2, 1, {{200, 90, 0, 255}, {0, 90, 200, 0}}})}};
}

Inputs obj_seeds() {
  return {obj, test::obj_text(test::torus(4))};
}

Inputs mtl_seeds() {
  return {mtl};
}

Inputs gltf_seeds() {
  return {std::string(gltf), R"({"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"scenes":[{"nodes":[0]}],
"meshes":[{"primitives":[{"mode":6,"attributes":{"POSITION":0}}]}],"extensionsUsed":["KHR_mesh_quantization"],
"accessors":[{"bufferView":0,"componentType":5120,"type":"VEC3","count":4}],"bufferViews":[{"buffer":0,"byteLength":12}],
"buffers":[{"byteLength":12,"uri":"data:application/octet-stream;base64,AAAAAQAAAAEAAAAB"}]})"};
}

Inputs glb_seeds() {
  return {glb(), converted(test::obj_text(test::torus(4)), "a.obj", "a.glb")};
}

Inputs roblox_seeds() {
  const std::string plain = converted(test::obj_text(test::torus(3)), "a.obj", "a.mesh");
  std::string vertices;
  for (const float x : {0.F, 1.F, 2.F}) vertices += packed<float>({x, x * x, 0, 0, 0, 1, x, 0, 0, 0});
  const std::string face = packed<uint32_t>({0, 1, 2}), levels = packed<uint32_t>({0, 1});
  return {"version 1.00\n1\n[0,0,0][0,0,1][0,0,0][2,0,0][0,0,1][1,0,0][0,4e-0,0][0,0,1][0,1,0]", plain,
          "version 3.00\n" + packed<uint16_t>({16, 12 << 8 | 40, 4, 2}) + packed<uint32_t>({3, 1}) + vertices + face +
              levels,
          converted(glb(), "a.glb", "a.mesh"),
          "version 6.00\n" + roblox_chunk("COREMESH", packed({3U}) + vertices + packed({1U}) + face) +
              roblox_chunk("LODS", std::string(3, '\0') + packed({2U}) + levels) +
              roblox_chunk("FACS", packed({4U}) + "face")};
}

}  // namespace fuzz
