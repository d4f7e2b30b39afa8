#pragma once

#include <optional>

#include "lodchain/measure/mipmap.hpp"

namespace lodchain {

// A texture, ready to look up.
struct Sampler {
  const Mipmap* image = nullptr;
  Texture::Wrap wrap_u{}, wrap_v{};
  Quad per_u{}, per_v{}, offset{};  // From a mesh's UVs to the image's, whose v runs down.

  Quad place(Vec2 uv) const { return per_u * uv[0] + per_v * uv[1] + offset; }
};

// How one part is drawn.
struct Paint {
  Quad colour{1, 1, 1, 1};  // Linear.
  Sampler texture;
  Sampler mask;  // Whose alpha makes holes.
  bool has_holes = false;
  bool double_sided = false;
};

// A model's materials with their images decoded. Sets `Image::fault` of those that cannot be.
class Palette {
 public:
  enum class Maps { colour, all };

  Palette(const Model& model, size_t longest_side, Maps maps = Maps::colour);
  // Plain, for those who need only the geometry.
  explicit Palette(size_t parts) : paints_(parts) {}
  Palette(const Palette&) = delete;
  Palette& operator=(const Palette&) = delete;

  const Paint& of_part(size_t part) const { return paints_[part]; }
  bool has_colour() const { return has_colour_; }
  // White, solid, one-sided and without normals all over.
  bool is_plain() const { return is_plain_; }

 private:
  std::vector<std::optional<Mipmap>> images_;
  std::vector<Paint> paints_;
  bool has_colour_ = false;
  bool is_plain_ = true;
};

// Names each base colour texture that was found but is of no use. Call it after the chain is made.
void note_unreadable_images(const Model& model, std::vector<std::string>& notes);

}  // namespace lodchain
