#include "lodchain/formats/format.hpp"

#include <algorithm>
#include <array>

#include "lodchain/formats/fbx.hpp"
#include "lodchain/formats/gltf/gltf.hpp"
#include "lodchain/formats/obj/obj.hpp"
#include "lodchain/formats/roblox/mesh.hpp"
#include "lodchain/text.hpp"

namespace lodchain {

namespace {

constexpr std::array formats{
    Format{".obj", ".obj", obj::load, obj::check_level, obj::writer_for, true},
    Format{".fbx", ".glb", fbx::load, nullptr},
    Format{".glb", ".glb", gltf::load, gltf::check_level, gltf::writer_for},
    Format{".gltf", ".gltf", gltf::load, gltf::check_level},
    Format{".mesh", ".mesh", roblox::load, roblox::check_level, roblox::writer_for, true},
};

}  // namespace

const Format* format_of(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().native());
  const auto found = std::ranges::find(formats, extension, &Format::extension);
  return found == formats.end() ? nullptr : &*found;
}

}  // namespace lodchain
