#include "lodchain/bake/baked_maps.hpp"

#include "lodchain/srgb.hpp"

namespace lodchain {

namespace {

constexpr size_t occlusion = 0, roughness = 1, metalness = 2;
// A screen shows no more than 1, and eight bits must also serve whatever glows faintly.
constexpr float most_emission = 2;

// Looked up by the square root, which is nearly sRGB, so that the steps are fine enough in the dark.
constexpr size_t srgb_steps = 2047;
const std::array<uint8_t, srgb_steps + 1>& srgb_table() {
  static const auto table = [] {
    std::array<uint8_t, srgb_steps + 1> bytes{};
    for (size_t i = 0, byte = 0; i < bytes.size(); ++i) {
      const float root = (static_cast<float>(i) + 0.5F) / srgb_steps;
      while (byte < 255 && root * root > from_srgb((static_cast<float>(byte) + 0.5F) / 255)) ++byte;
      bytes[i] = byte;
    }
    return bytes;
  }();
  return table;
}

Rgba srgb_of(Quad linear) {
  linear = saturated(linear);
  const auto& table = srgb_table();
  const auto byte = [&](size_t k) { return table[static_cast<int>(std::sqrt(linear[k]) * srgb_steps)]; };
  return {byte(0), byte(1), byte(2), to_rgba(linear)[3]};
}

bool is_even(const Bitmap& map, size_t channel, uint8_t value) {
  return std::ranges::all_of(map.pixels, [&](Rgba pixel) { return std::abs(pixel[channel] - value) <= 1; });
}

}  // namespace

BakedMaps::BakedMaps(size_t side, std::span<const Paint* const> paints, bool may_have_normals) {
  for (const Paint* paint : paints) is_unlit_ &= paint->is_unlit;
  for (const Paint* paint : paints) {
    const Quad glow = paint->is_unlit && !is_unlit_ ? Quad{1} : paint->emission;
    brightest_ = std::max({brightest_, glow[0], glow[1], glow[2]});
  }
  brightest_ = std::min(brightest_, most_emission);
  const auto map_if = [&](bool is_wanted) {
    return is_wanted ? Bitmap{side, side, std::vector<Rgba>(side * side)} : Bitmap{};
  };
  colours_ = map_if(true);
  normals_ = map_if(!is_unlit_ && may_have_normals);
  packed_ = map_if(!is_unlit_);
  emission_ = map_if(!is_unlit_ && brightest_ > 0);
}

void BakedMaps::store(size_t texel, Surfel surfel) {
  if (surfel.is_unlit && !is_unlit_) {
    surfel = {Quad{0, 0, 0, surfel.colour[3]}, surfel.colour, {0, 0, 1}, 1, 1, 1};
  }
  colours_.pixels[texel] = srgb_of(surfel.colour);
  if (is_unlit_) return;
  packed_.pixels[texel] = to_rgba(Quad{surfel.occlusion, surfel.roughness, surfel.metalness, 1});
  const auto [x, y, z] = surfel.normal;
  if (has_normals()) normals_.pixels[texel] = to_rgba(Quad{x, y, z, 1} * 0.5F + 0.5F);
  if (brightest_ == 0) return;
  surfel.emission[3] = brightest_;
  emission_.pixels[texel] = srgb_of(surfel.emission / brightest_);
}

Material BakedMaps::finish(const Texels& texels, Model& model) && {
  texels.pad(std::array{&colours_, &normals_, &packed_, &emission_});
  const auto add = [&](const char* name, Bitmap& map) {
    model.images.push_back({.name = name, .pixels = std::make_shared<Bitmap>(std::move(map))});
    return Texture{static_cast<uint32_t>(model.images.size() - 1), Texture::Wrap::clamp, Texture::Wrap::clamp};
  };
  Material material{.texture = add("Baked colour", colours_)};
  Lighting& lighting = material.lighting;
  lighting.is_unlit = is_unlit_;
  if (is_unlit_) return material;

  if (!is_even(normals_, 0, 128) || !is_even(normals_, 1, 128)) lighting.normal_map = add("Baked normals", normals_);
  if (!is_even(emission_, 0, 0) || !is_even(emission_, 1, 0) || !is_even(emission_, 2, 0)) {
    lighting.emission = {brightest_, brightest_, brightest_};
    lighting.emission_map = add("Baked emission", emission_);
  }
  const Rgba first = packed_.pixels[0];
  const bool is_occluded = !is_even(packed_, occlusion, 255);
  if (!is_occluded && is_even(packed_, roughness, first[roughness]) && is_even(packed_, metalness, first[metalness])) {
    lighting.roughness = to_quad(first)[roughness];
    lighting.metalness = to_quad(first)[metalness];
    return material;
  }
  const Texture packed = add("Baked roughness and metalness", packed_);
  lighting.roughness = lighting.metalness = 1;
  lighting.roughness_map = {packed, roughness};
  lighting.metalness_map = {packed, metalness};
  if (is_occluded) lighting.occlusion_map = packed;
  return material;
}

}  // namespace lodchain
