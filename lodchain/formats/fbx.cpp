#include "lodchain/formats/fbx.hpp"

#include <algorithm>
#include <utility>

#include "lodchain/error.hpp"
#include "lodchain/formats/gltf/gltf.hpp"

namespace lodchain::fbx {

namespace {

Converter chosen_converter = fbx_to_glb::convert;

// Messages quote the file, which may hold anything.
std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

fbx_to_glb::Conversion convert(const std::string& bytes, Reading& reading) try {
  return chosen_converter(bytes, reading.for_roblox, [&](const std::string& name) {
    std::optional<SideFile> file = reading.open(name);
    if (file && !file->bytes.empty()) return std::move(file->bytes);
    reading.lost_files.emplace(name, Loss::missing);
    return std::string();
  });
} catch (const MeshError& error) {
  throw MeshError(one_line(error.what()));
}

}  // namespace

void set_converter(Converter converter) {
  chosen_converter = converter;
}

std::unique_ptr<Source> load(std::string bytes, Reading& reading) {
  fbx_to_glb::Conversion conversion = convert(std::exchange(bytes, {}), reading);
  for (const std::string& name : conversion.unreadable_textures) reading.lost_files.emplace(name, Loss::unknown_format);
  for (std::string& note : conversion.notes) {
    note = one_line(std::move(note));
    if (std::ranges::count(reading.notes, note) == 0) reading.notes.push_back(std::move(note));
  }
  return gltf::load(std::move(conversion.glb), reading);
}

}  // namespace lodchain::fbx
