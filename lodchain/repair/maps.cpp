// Gives each level maps of a size and type that Roblox takes, and lod0 a file that can be uploaded.
#include <map>
#include <ranges>

#include <fmt/core.h>
#include <tbb/parallel_for_each.h>

#include "lodchain/image/decode.hpp"
#include "lodchain/image/fit.hpp"
#include "lodchain/repair/steps.hpp"
#include "lodchain/roblox_limits.hpp"
#include "lodchain/wording.hpp"

namespace lodchain {

namespace {

// No map is made smaller than this, or a JPEG when it has fewer bytes, to shorten a file.
constexpr size_t least_side = 256, least_bytes = 64 << 10;

size_t side_of(const Image& image) {
  const auto [width, height] = image_size(image.bytes).value_or(ImageSize{});
  return std::max(width, height);
}

bool is_foreign(const Image& image, const Settings& settings) {
  return settings.preset != Preset::none && !image.bytes.empty() && !roblox_takes_image(image.bytes);
}

bool is_too_large(const Image& image, const Settings& settings) {
  return (settings.preset != Preset::none || settings.texture > 0) && side_of(image) > largest_map(settings);
}

// Whether a level holds its bytes, rather than its file's name.
bool is_embedded(const Image& image, const Settings& settings, Remaking remaking) {
  return remaking == Remaking::all_maps && (image.file.empty() || settings.format == ".glb");
}

// Without its base colour a model is of no use, so that stays for a person to convert.
bool is_hopeless(const Model& model, uint32_t image, const Settings& settings) {
  const auto shows_it = [&](const Material& material) {
    return material.texture.image == image || material.mask.image == image;
  };
  return is_foreign(model.images[image], settings) && !decodable_size(model.images[image].bytes) &&
         std::ranges::none_of(model.materials, shows_it);
}

void drop_unused_materials(Model& model) {
  std::map<uint32_t, uint32_t> numbers{{no_index, no_index}};
  std::vector<Material> used;
  for (Part& part : model.parts) {
    const auto [entry, is_new] = numbers.try_emplace(part.material, used.size());
    if (is_new) used.push_back(model.materials[part.material]);
    part.material = entry->second;
  }
  model.materials = std::move(used);
}

// For each image, whether a material has it as a map.
std::vector<bool> find_maps(const Model& model) {
  std::vector<bool> is_map(model.images.size());
  for (const Material& material : model.materials) {
    for_each_texture(material, [&](const Texture& texture) { is_map[texture.image] = true; });
  }
  return is_map;
}

// Returns the names of the images that are left out although they were used.
std::vector<std::string> drop_images(Model& model, const Settings& settings, Remaking remaking) {
  const std::vector<bool> was_map = find_maps(model);
  drop_unused_materials(model);
  const std::vector<bool> is_map = find_maps(model);
  // A source's material may have maps that `Material` has no place for, such as a clear coat's.
  const bool has_other_maps =
      std::ranges::any_of(model.materials, [](const Material& material) { return material.origin != no_index; });
  std::vector<uint32_t> numbers(model.images.size(), no_index);
  std::vector<Image> kept;
  std::vector<std::string> left_out;
  for (uint32_t image = 0; image < numbers.size(); ++image) {
    if (!is_map[image] && (was_map[image] || !has_other_maps || model.images[image].origin == no_index)) continue;
    if (remaking >= Remaking::colour_maps && is_hopeless(model, image, settings)) {
      left_out.push_back(quoted_name(model.images[image].name));
      continue;
    }
    numbers[image] = kept.size();
    kept.push_back(std::move(model.images[image]));
  }
  model.images = std::move(kept);
  for (Material& material : model.materials) {
    Lighting& lighting = material.lighting;
    for_each_texture(material, [&](Texture& texture) {
      texture.image = numbers[texture.image];
      if (texture.image != no_index) return;
      material.origin = no_index;
      // These maps are mostly black, and their numbers alone would make all of it glow or shine.
      if (&texture == &lighting.emission_map) lighting.emission = {};
      if (&texture == &lighting.metalness_map.texture) lighting.metalness = 0;
    });
  }
  return left_out;
}

// One image, however many levels have it.
struct Map {
  Image source;
  MapUse use;
  std::vector<std::pair<size_t, Image*>> places;  // With the level's number, in order.
  Image fit;

  bool is_in_lod0() const { return places[0].first == 0; }
};

std::vector<Map> maps_of(std::span<Model> levels) {
  std::vector<Map> maps;
  std::map<std::pair<const void*, uint32_t>, size_t> known;
  for (size_t level = 0; level < levels.size(); ++level) {
    const std::vector<MapUse> uses = map_uses(levels[level]);
    for (size_t index = 0; index < uses.size(); ++index) {
      Image& image = levels[level].images[index];
      const void* own = image.origin == no_index ? &image : nullptr;
      const auto [entry, is_new] =
          known.try_emplace({image.pixels ? image.pixels.get() : own, image.origin}, maps.size());
      if (is_new) maps.push_back({image, uses[index]});
      maps[entry->second].places.emplace_back(level, &image);
    }
  }
  return maps;
}

class MapFitter {
 public:
  MapFitter(std::span<Model> levels, const LevelWriter& writer, const Settings& settings)
      : levels_(levels), writer_(writer), settings_(settings), maps_(maps_of(levels)) {}

  RemadeFiles encode(Repairs& repairs) && {
    tbb::parallel_for_each(maps_, [&](Map& map) { map.fit = within_rules(map); });
    tell(repairs);
    const bool has_limit = settings_.preset != Preset::none;
    while (has_limit && bytes_in_lod0(true) > largest_upload && squeeze()) {
    }
    RemadeFiles files = write();
    // Smaller maps cannot help where the rest is over the limit.
    const auto is_curable = [&](size_t size) {
      return size > largest_upload && size < largest_upload + bytes_in_lod0(false);
    };
    while (has_limit && is_curable(files.levels[0].size()) && squeeze()) files = write();
    if (squeezed_side_ > 0) {
      repairs.push_back(
          fmt::format("saved its maps with up to {} pixels, as JPEG where they have no alpha, to fit the "
                      "20 MB of an upload",
                      squeezed_side_));
    }
    return files;
  }

 private:
  Image within_rules(const Map& map) const {
    const Image& image = map.source;
    if (!image.pixels && !is_foreign(image, settings_) && !is_too_large(image, settings_)) return image;
    const bool has_limit = settings_.preset != Preset::none || settings_.texture > 0;
    return fitted(image, has_limit ? largest_map(settings_) : full_size.longest_side, map.use).value_or(image);
  }

  void tell(Repairs& repairs) const {
    std::vector<std::string> shrunk, converted;
    for (const Map& map : maps_) {
      if (!map.is_in_lod0() || map.source.pixels || map.fit.bytes == map.source.bytes) continue;
      if (is_too_large(map.source, settings_)) shrunk.push_back(quoted_name(map.source.name));
      if (is_foreign(map.source, settings_)) converted.push_back(quoted_name(map.source.name));
    }
    if (!converted.empty()) repairs.push_back(fmt::format("saved {} as PNG, which Roblox takes", some_of(converted)));
    if (!shrunk.empty())
      repairs.push_back(fmt::format("shrank {} to {} pixels", some_of(shrunk), largest_map(settings_)));
  }

  size_t bytes_in_lod0(bool only_if_embedded) const {
    size_t bytes = 0;
    for (const Map& map : maps_ | std::views::filter(&Map::is_in_lod0)) {
      if (!only_if_embedded || is_embedded(map.fit, settings_, writer_.remaking())) bytes += map.fit.bytes.size();
    }
    return bytes;
  }

  // First to JPEG, and each further time to half the size. False once they are as small as they may be.
  bool squeeze() {
    if (squeezed_side_ > 0 && squeezed_side_ <= least_side) return false;
    if (squeezed_side_ > 0) {
      squeezed_side_ = std::max(squeezed_side_ / 2, least_side);
    } else {
      for (const Map& map : maps_) squeezed_side_ = std::max(squeezed_side_, side_of(map.fit));
    }
    tbb::parallel_for_each(maps_, [&](Map& map) {
      if (map.fit.bytes.size() < least_bytes) return;
      const size_t side = std::min(squeezed_side_, side_of(map.fit));
      if (std::optional<Image> smaller = fitted(map.source, side, map.use, true)) map.fit = std::move(*smaller);
    });
    return squeezed_side_ > 0;
  }

  RemadeFiles write() {
    tbb::parallel_for_each(maps_, [&](const Map& map) {
      // A baked map was made for its level.
      const bool shrinks = !map.source.pixels && is_embedded(map.fit, settings_, writer_.remaking());
      Halvings halvings(map.fit.bytes, map.use);
      for (const auto& [level, image] : map.places) {
        *image = map.fit;
        if (!shrinks || halvings.for_level(level).size() == image->bytes.size()) continue;
        image->bytes = halvings.for_level(level);
        image->file.clear();
      }
    });
    return writer_.encode_remade(levels_);
  }

  std::span<Model> levels_;
  const LevelWriter& writer_;
  const Settings& settings_;
  std::vector<Map> maps_;
  size_t squeezed_side_ = 0;
};

}  // namespace

bool needs_other_maps(const Model& model, const Settings& settings, Remaking remaking) {
  if (remaking < Remaking::colour_maps || (settings.preset == Preset::none && settings.texture == 0)) return false;
  size_t bytes = 0;
  for (uint32_t index = 0; index < model.images.size(); ++index) {
    const Image& image = model.images[index];
    if (is_hopeless(model, index, settings)) return true;
    if ((is_foreign(image, settings) || is_too_large(image, settings)) && decodable_size(image.bytes)) return true;
    if (is_embedded(image, settings, remaking)) bytes += image.bytes.size();
  }
  constexpr size_t bytes_of_a_triangle = 64;  // Generously.
  const size_t triangles = count_triangles(model.shape);
  const size_t rest = bytes_of_a_triangle * (settings.cap_per_object ? triangles : std::min(settings.cap, triangles));
  return settings.preset != Preset::none && bytes > least_bytes && bytes + rest > largest_upload;
}

RemadeFiles encode_with_maps(std::span<Model> levels, const LevelWriter& writer, const Settings& settings,
                             Repairs& repairs) {
  for (Model& level : levels) {
    const std::vector<std::string> left_out = drop_images(level, settings, writer.remaking());
    if (&level != levels.data() || left_out.empty()) continue;
    repairs.push_back(fmt::format("left out {}, in a format that neither Roblox nor runner reads", some_of(left_out)));
  }
  if (writer.remaking() < Remaking::colour_maps) return writer.encode_remade(levels);
  return MapFitter(levels, writer, settings).encode(repairs);
}

}  // namespace lodchain
