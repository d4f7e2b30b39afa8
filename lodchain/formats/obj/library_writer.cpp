#include "lodchain/formats/obj/library_writer.hpp"

#include <fmt/core.h>

#include "lodchain/error.hpp"
#include "lodchain/formats/marks.hpp"
#include "lodchain/image/header.hpp"
#include "lodchain/image/pack.hpp"

namespace lodchain::obj {

namespace {

bool fits_a_line(std::string_view name) {
  return std::ranges::none_of(name, [](unsigned char c) { return c < ' '; });
}

// Faces have the base colour's transform in their UVs, so a map states only how its own differs.
std::string map_line(std::string_view keyword, const std::string& file, const Texture& texture,
                     const Material& material, const Model& model) {
  if (file.empty()) return {};
  std::string options;
  if (texture.wrap_u == Texture::Wrap::clamp && texture.wrap_v == Texture::Wrap::clamp) options = " -clamp on";
  const Transform& base = material.texture.uv_map;
  if (texture.uv_map != base && std::isnormal(base.determinant())) {
    const Transform flip = model.v_runs_down ? Transform{.y = {0, -1, 0}, .offset = {0, 1, 0}} : Transform{};
    const Transform map = flip * texture.uv_map * base.inverse() * flip;
    if (std::abs(map.x.y) + std::abs(map.y.x) > 1e-6) return {};  // The format cannot turn a map.
    options += fmt::format(" -s {:.7g} {:.7g} 1 -o {:.7g} {:.7g} 0", map.x.x, map.y.y, map.offset.x, map.offset.y);
  }
  return fmt::format("{}{} {}\n", keyword, options, file);
}

}  // namespace

std::string Namer::operator()(std::string name) {
  const auto is_unfit = [&](unsigned char c) {
    return c < ' ' || c == 0x7F || (!keeps_blanks_ && (c == ' ' || c == '#' || c == '\\'));
  };
  std::ranges::replace_if(name, is_unfit, '_');
  if (name.empty()) name = fallback_;
  std::string unique = name;
  while (!taken_.insert(unique).second) unique = fmt::format("{}.{:03}", name, ++repeats_[name]);
  return unique;
}

bool may_write_library(const Reading& reading) {
  constexpr std::array suffixes{"mtl", "tex0.png", "tex0.jpg"};
  return fits_a_line(reading.file.stem().string()) &&
         (!reading.may_save || std::ranges::all_of(suffixes, reading.may_save));
}

LibraryWriter::LibraryWriter(Reading& reading, bool has_lighting)
    : reading_(reading), has_lighting_(has_lighting), prefix_(reading.file.stem().string() + ".lods.") {
  if (!fits_a_line(prefix_)) throw MeshError("an OBJ file cannot name files like this one; rename it");
}

void LibraryWriter::add(const Model& model, std::vector<Material>& materials) {
  files_.clear();
  auto added = names_;
  for (Material& material : materials) {
    std::string lines = colour_lines(model, material);
    lines += has_lighting_ ? lighting_lines(model, material) : "Ks 0 0 0\nillum 1\n";
    const std::pair key(material.name, lines);
    if (const auto known = names_.find(key); known != names_.end()) {
      material.name = known->second;
      continue;
    }
    material.name = namer_(material.name);
    added.emplace(key, material.name);
    entries_ += fmt::format("\nnewmtl {}\n{}", material.name, lines);
  }
  names_ = std::move(added);
}

std::string LibraryWriter::finish() {
  std::string library = fmt::format("{}{}\n", obj_mark, blank_checksum);
  for (const Companion& image : companions) library += texture_mark(image.bytes) + '\n';
  seal(library += entries_);
  size_t tries = 0;
  return add_companion(std::move(library), [&] { return ++tries == 1 ? "mtl" : fmt::format("{}.mtl", tries); });
}

std::string LibraryWriter::colour_lines(const Model& model, const Material& material) {
  const auto [red, green, blue, alpha] = material.colour;
  const bool is_opaque = material.alpha == Material::Alpha::opaque;
  // The format has no glass but a clear surface, which must still be seen.
  const float opacity = (is_opaque ? 1 : alpha) * (has_lighting_ ? 1 - 0.75F * material.lighting.transmission : 1);
  std::string lines = fmt::format("Kd {} {} {}\nd {}\n", red, green, blue, opacity);
  const std::string colours = file_for(model, material.texture);
  lines += map_line("map_Kd", colours, material.texture, material, model);
  if (is_opaque) return lines;
  if (material.mask.image != no_index) {
    return lines + map_line("map_d", file_for(model, material.mask), material.mask, material, model);
  }
  // Blender takes this map's alpha. three.js takes its green, and multiplies that by the colour map's alpha.
  const std::string cover = has_lighting_ ? file_for(model, material.texture, "alpha", white_with_alpha) : colours;
  return lines + map_line("map_d", cover, material.texture, material, model);
}

std::string LibraryWriter::lighting_lines(const Model& model, const Material& material) {
  const Lighting& lighting = material.lighting;
  std::string lines = "illum 2\n" + scalar_lines(model, material, true);
  lines += scalar_lines(model, material, false);
  if (const auto [red, green, blue] = lighting.emission; lighting.emission != Vec3{}) {
    const std::string map =
        map_line("map_Ke", file_for(model, lighting.emission_map), lighting.emission_map, material, model);
    if (!map.empty() || lighting.emission_map.image == no_index)
      lines += fmt::format("Ke {} {} {}\n{}", red, green, blue, map);
  }
  // Blender reads only the first, and three.js takes that for heights unless it has the second.
  const std::string bumps = file_for(model, lighting.normal_map);
  const std::string strength = lighting.normal_scale == 1 ? "" : fmt::format(" -bm {}", lighting.normal_scale);
  lines += map_line("map_Bump" + strength, bumps, lighting.normal_map, material, model);
  if (!lighting.may_be_heights) lines += map_line("norm" + strength, bumps, lighting.normal_map, material, model);
  return lines;
}

// Here a map takes its number's place, and is grey.
std::string LibraryWriter::scalar_lines(const Model& model, const Material& material, bool is_roughness) {
  const Lighting& lighting = material.lighting;
  const ScalarTexture& map = is_roughness ? lighting.roughness_map : lighting.metalness_map;
  const size_t channel = map.channel.value_or(is_roughness ? 1 : 2);
  const bool is_inverted = is_roughness && lighting.is_glossiness;
  const float number = is_roughness ? lighting.roughness : lighting.metalness;
  const auto grey = [&](std::string_view bytes) { return grey_map({bytes, channel, is_inverted}, number); };
  const std::string file =
      number == 0 ? "" : file_for(model, map.texture, fmt::format("{} {} {}", channel, is_inverted, number), grey);
  const std::string keyword = is_roughness ? "Pr" : "Pm";
  // Readers without PBR take the shininess.
  return (is_roughness ? fmt::format("Ns {:.6g}\n", 1000 * (1 - number) * (1 - number)) : "") +
         fmt::format("{} {}\n", keyword, number) + map_line("map_" + keyword, file, map.texture, material, model);
}

std::string LibraryWriter::file_for(const Model& model, const Texture& texture, const std::string& recipe,
                                    const std::function<std::optional<std::string>(std::string_view)>& make) {
  if (texture.image == no_index) return {};
  const auto [known, is_new] = files_.try_emplace({texture.image, recipe});
  std::string& file = known->second;
  if (!is_new) return file;
  const Image& image = model.images[texture.image];
  if (make) {
    std::optional<std::string> made = make(image.bytes);
    if (!made) return file;
    if (*made != image.bytes) return file = add_image(std::move(*made));
  }
  if (!image.file.empty() && fits_a_line(image.file)) {
    return file = image.file.starts_with('-') ? "./" + image.file : image.file;
  }
  if (!image_kind(image.bytes).extension.empty()) return file = add_image(image.bytes);
  reading_.lost_files.emplace(image.name, Loss::unknown_format);
  return file;
}

std::string LibraryWriter::add_image(std::string bytes) {
  const auto same = std::ranges::find(companions, bytes, &Companion::bytes);
  if (same != companions.end()) return prefix_ + same->suffix;
  const std::string_view extension = image_kind(bytes).extension;
  return add_companion(std::move(bytes), [&] { return fmt::format("tex{}.{}", textures_++, extension); });
}

// Under the first name that no person's file has, which it returns. The mesh's own side files count as a person's.
std::string LibraryWriter::add_companion(std::string bytes, const std::function<std::string()>& next_suffix) {
  const std::string usual = next_suffix();
  Companion& companion = companions.emplace_back(usual, std::move(bytes));
  const auto is_taken = [&] {
    const auto file = (reading_.file.parent_path() / (prefix_ + companion.suffix)).lexically_normal();
    return std::ranges::count(reading_.side_files, file) != 0 || (reading_.is_taken && reading_.is_taken(companion));
  };
  while (is_taken()) companion.suffix = next_suffix();
  if (companion.suffix != usual) {
    reading_.notes.push_back(fmt::format("levels use {0}{1}, since {0}{2} is a person's, or a person's level needs it",
                                         prefix_, companion.suffix, usual));
  }
  return prefix_ + companion.suffix;
}

}  // namespace lodchain::obj
