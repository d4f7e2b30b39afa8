#include "lodchain/measure/palette.hpp"

#include <map>
#include <set>

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "lodchain/image/decode.hpp"
#include "lodchain/profile.hpp"
#include "lodchain/wording.hpp"

namespace lodchain {

namespace {

using Alpha = Material::Alpha;

// One way to decode one image.
struct Use {
  uint32_t image;
  uint8_t alpha_cutoff;
  bool is_mask;  // Its brightness stands in for an alpha that it lacks.
  auto operator<=>(const Use&) const = default;
};

// The distinct uses of a model's images. Exporters often write one image under several names.
class Uses {
 public:
  explicit Uses(const Model& model) : model_(model), originals_(model.images.size(), no_index) {}

  std::optional<size_t> add(const Texture& texture, const Material& material, bool is_mask) {
    if (texture.image == no_index || model_.images[texture.image].bytes.empty()) return std::nullopt;
    uint32_t& original = originals_[texture.image];
    if (original == no_index) {
      original = by_bytes_.try_emplace(model_.images[texture.image].bytes, texture.image).first->second;
    }
    const float cutoff = material.alpha_cutoff / std::max(material.colour[3], 1e-6F);
    const float byte = material.alpha == Alpha::cut_out ? std::clamp(std::ceil(cutoff * 255), 1.0F, 255.0F) : 0;
    const auto [found, is_new] = numbers_.try_emplace({original, static_cast<uint8_t>(byte), is_mask}, all.size());
    if (is_new) all.push_back(found->first);
    return found->second;
  }

  std::vector<Use> all;

 private:
  const Model& model_;
  std::vector<uint32_t> originals_;
  std::map<std::string_view, uint32_t> by_bytes_;
  std::map<Use, size_t> numbers_;
};

std::expected<Mipmap, std::string> prepare(const Image& image, Use use, size_t longest_side) {
  const PhaseTimer timer(Phase::decode);
  auto bitmap = decode_image(image.bytes, {longest_side, use.alpha_cutoff});
  if (!bitmap) return std::unexpected(bitmap.error());
  if (use.is_mask && std::ranges::all_of(bitmap->pixels, [](Rgba pixel) { return pixel[3] == 255; })) {
    for (Rgba& pixel : bitmap->pixels) pixel[3] = pixel[1];
  }
  return Mipmap(std::move(*bitmap));
}

std::vector<std::optional<Mipmap>> prepare_all(const Model& model, const std::vector<Use>& uses, size_t longest_side) {
  std::vector<std::optional<Mipmap>> images(uses.size());
  std::vector<std::string> faults(uses.size());
  const auto prepare_one = [&](size_t i) {
    auto image = prepare(model.images[uses[i].image], uses[i], longest_side);
    if (image) {
      images[i] = std::move(*image);
    } else {
      faults[i] = image.error();
    }
  };
  tbb::parallel_for(size_t{0}, uses.size(), prepare_one, tbb::simple_partitioner());
  for (size_t i = 0; i < uses.size(); ++i) model.images[uses[i].image].fault = faults[i];
  return images;
}

Sampler sampler_for(const Texture& texture, const Mipmap& image, bool v_runs_down) {
  const auto quad = [&](Vec3d value, double top) {
    return Quad{static_cast<float>(value.x), static_cast<float>(v_runs_down ? value.y : top - value.y)};
  };
  const Transform& map = texture.uv_map;
  return {&image, texture.wrap_u, texture.wrap_v, quad(map.x, 0), quad(map.y, 0), quad(map.offset, 1)};
}

float alpha_of(const Material& material) {
  if (material.alpha == Alpha::blended) return material.colour[3];
  return material.alpha == Alpha::opaque || material.colour[3] >= material.alpha_cutoff ? 1 : 0;
}

bool heeds_alpha(const Material& material) {
  return material.alpha == Alpha::blended || (material.alpha == Alpha::cut_out && material.alpha_cutoff > 0);
}

Paint paint_of(const Material& material, const Mesh& mesh, const Sampler& texture, const Sampler& mask) {
  const Quad colour{material.colour[0], material.colour[1], material.colour[2], alpha_of(material)};
  Paint paint{.colour = saturated(colour), .texture = texture, .double_sided = material.double_sided};
  if (mask.image != nullptr && mask.image->has_holes()) paint.mask = mask;
  const auto is_clear = [](Vec4 tint) { return tint[3] < 1; };
  paint.has_holes = heeds_alpha(material) &&
                    (paint.mask.image != nullptr || paint.colour[3] < 1 || std::ranges::any_of(mesh.colours, is_clear));
  return paint;
}

bool shows_colour(const Paint& paint, const Mesh& mesh) {
  const bool is_grey = paint.colour[0] == paint.colour[1] && paint.colour[0] == paint.colour[2];
  return !is_grey || paint.texture.image != nullptr || !mesh.colours.empty();
}

// For a part that shows no colour.
bool is_bare_white(const Paint& paint, const Mesh& mesh) {
  return paint.colour[0] == 1 && !paint.has_holes && !paint.double_sided && mesh.normals.empty();
}

bool is_drawn_with_material(const Model& model, size_t part) {
  return model.parts[part].material != no_index && !model.is_helper(part);
}

}  // namespace

Palette::Palette(const Model& model, size_t longest_side, Maps /*maps*/) : paints_(model.parts.size()) {
  Uses uses(model);
  std::vector<std::optional<size_t>> textures(paints_.size()), masks(paints_.size());
  for (size_t part = 0; part < paints_.size(); ++part) {
    if (!is_drawn_with_material(model, part) || model.shape[part].uvs.empty()) continue;
    const Material& material = model.materials[model.parts[part].material];
    textures[part] = uses.add(material.texture, material, false);
    masks[part] = uses.add(material.mask, material, true);
  }
  images_ = prepare_all(model, uses.all, longest_side);
  const auto sampler = [&](const Texture& texture, std::optional<size_t> use) {
    if (!use) return Sampler{};
    const std::optional<Mipmap>& image = images_[*use];
    return image ? sampler_for(texture, *image, model.v_runs_down) : Sampler{};
  };

  for (size_t part = 0; part < paints_.size(); ++part) {
    Paint& paint = paints_[part];
    const Mesh& mesh = model.shape[part];
    if (is_drawn_with_material(model, part)) {
      const Material& material = model.materials[model.parts[part].material];
      const Sampler texture = sampler(material.texture, textures[part]);
      paint = paint_of(material, mesh, texture, masks[part] ? sampler(material.mask, masks[part]) : texture);
    }
    has_colour_ |= shows_colour(paint, mesh);
    is_plain_ &= !has_colour_ && is_bare_white(paint, mesh);
  }
}

void note_unreadable_images(const Model& model, std::vector<std::string>& notes) {
  std::set<uint32_t> used;
  for (const Material& material : model.materials) used.insert({material.texture.image, material.mask.image});
  used.erase(no_index);
  std::map<std::string, std::vector<std::string>> names_by_cause;
  for (const uint32_t index : used) {
    const Image& image = model.images[index];
    if (image.bytes.empty()) continue;  // Its reader has named it.
    if (const auto size = decodable_size(image.bytes); !size) names_by_cause[size.error()].push_back(image.name);
  }
  for (const auto& [cause, names] : names_by_cause) {
    notes.push_back(fmt::format("levels are measured without the texture {}: {}", some_of(names), cause));
  }
}

}  // namespace lodchain
