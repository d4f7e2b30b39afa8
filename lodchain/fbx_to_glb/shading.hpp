// What a material says, whichever program's shader it has: FBX's own Lambert and Phong, which Blender also uses for its
// Principled BSDF; Maya's Stingray, Standard Surface (Arnold) and OpenPBR; 3ds Max's Physical, PBR, glTF and OpenPBR.
#pragma once

#include "lodchain/fbx_to_glb/document.hpp"

namespace lodchain::fbx_to_glb {

struct Shading {
  Vec3d colour, glow;
  Vec3d glow_tint;  // What the glow map is multiplied by.
  double opacity, transmission, roughness, metalness, bump_strength;
  // Textures that name a file, or null. A map takes the place of the value.
  const Object *colour_map, *glow_map, *opacity_map, *roughness_map, *metalness_map, *occlusion_map, *normal_map;
  const Object* bump_map;  // Normals or heights.
  bool map_is_glossiness;  // The roughness map is bright where the surface is smooth.
  std::vector<Connection> other_maps;
};

Shading shading_of(const Document& document, const Object& material);

}  // namespace lodchain::fbx_to_glb
