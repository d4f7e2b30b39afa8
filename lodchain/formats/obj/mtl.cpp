#include "lodchain/formats/obj/mtl.hpp"

#include <map>
#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "lodchain/error.hpp"
#include "lodchain/formats/obj/library.hpp"
#include "lodchain/image/header.hpp"
#include "lodchain/ownership.hpp"
#include "lodchain/text.hpp"
#include "lodchain/wording.hpp"

namespace lodchain::obj {

namespace {

float share(double value) {
  return static_cast<float>(std::clamp(value, 0.0, 1.0));
}

std::optional<double> number(const Definition& definition, std::string_view keyword) {
  const auto found = definition.numbers.find(keyword);
  return found == definition.numbers.end() ? std::nullopt : std::optional(found->second.x);
}

Vec3d colour(const Definition& definition, std::string_view keyword, Vec3d fallback) {
  const auto found = definition.numbers.find(keyword);
  return found == definition.numbers.end() ? fallback : found->second;
}

// Removes the first of these maps that the material has. Without any, the result has no name.
Map take(Definition& definition, std::initializer_list<const char*> kinds) {
  for (const char* kind : kinds) {
    if (auto node = definition.maps.extract(kind)) return std::move(node.mapped());
  }
  return {};
}

// Blender keeps roughness in the shininess map and metalness in the reflection map. Others say so in a file's name.
bool holds(const Definition& definition, const char* kind, std::string_view word) {
  const auto map = definition.maps.find(kind);
  return map != definition.maps.end() && (definition.is_blenders || lower_case(map->second.name).contains(word));
}

// Without `Pr` and `Pm`, these undo what Blender's exporter does.
void read_factors(const Definition& definition, Lighting& lighting) {
  const double model = number(definition, "illum").value_or(2);
  const double shininess = model < 2 && !definition.is_blenders ? 0 : number(definition, "ns").value_or(0);
  lighting.roughness = share(number(definition, "pr").value_or(1 - std::sqrt(share(shininess / 1000))));
  const bool is_metal = definition.is_blenders && (model == 3 || model == 6);
  lighting.metalness = share(number(definition, "pm").value_or(is_metal ? number(definition, "ka").value_or(1) : 0));
  const auto [red, green, blue] = colour(definition, "ke", {});
  lighting.emission = Vec3d{std::max(red, 0.0), std::max(green, 0.0), std::max(blue, 0.0)}.as<float>();
}

class MaterialReader {
 public:
  MaterialReader(Model& model, Reading& reading, bool names_library)
      : model_(model), reading_(reading), names_library_(names_library) {}

  // The format separates libraries by blanks, but Blender writes one name with its blanks.
  void read_libraries(std::string_view line) {
    if (line.empty() || read_library(line)) return;
    bool found_all = line.contains(' ');
    for (const auto name : std::views::split(line, ' ')) {
      if (name.size() < line.size() && !name.empty()) found_all &= read_library({name.begin(), name.end()});
    }
    if (!found_all) lost_libraries_.emplace(line, Loss::missing);
  }

  void apply(Material& material) {
    const auto found = definitions_.find(material.name);
    if (found == definitions_.end()) return note_undefined(material.name);
    Definition& definition = found->second;
    apply_colour(definition, material);
    read_factors(definition, material.lighting);
    apply_lighting_maps(definition, material.lighting);
    gather_losses(definition, material);
  }

  void add_notes() {
    if (!undefined_.empty()) {
      reading_.notes.push_back(
          fmt::format("its material library lacks {}; is it cut off, or of another export?", some_of(undefined_)));
    }
    // OBJ levels name the library itself, and the writer of .mesh says that materials are lost.
    if (lost_.empty() || reading_.level_extension != ".glb") return;
    reading_.notes.push_back(
        fmt::format("GLB levels are without its materials' {}; use --format obj to keep them", fmt::join(lost_, ", ")));
  }

 private:
  [[noreturn]] static void refuse_cut_off(std::string_view library, std::string_view sign) {
    throw MeshError(
        fmt::format("the material library {} is cut off: {}; export it again, or if it is whole, end its last line",
                    library, sign));
  }

  bool read_library(std::string_view name) {
    std::optional<SideFile> file = reading_.open(name);
    if (!file) return false;
    const std::string_view text =
        std::string_view(file->bytes).substr(0, file->bytes.find_last_not_of(std::string_view("\0\r\n", 3)) + 1);
    if (text.empty() || text.contains('\0')) {
      lost_libraries_.emplace(name, Loss::unreadable);
      return true;
    }
    if (has_conflict_markers(text)) {
      throw MeshError(fmt::format(
          "the material library {} has unresolved merge conflict markers; keep one side's file, or export it again",
          name));
    }
    Library library = parse_library(std::move(*file));
    if (library.is_unfinished) refuse_cut_off(name, "its last line is unfinished");
    if (library.ends_in_mid_line) open_ended_ = name;
    library.definitions.merge(definitions_);
    definitions_ = std::move(library.definitions);
    return true;
  }

  void note_undefined(const std::string& material) {
    // What exporters call the material of faces that have none.
    constexpr std::array<std::string_view, 6> blanks{"",        "none",       "(null)",
                                                     "default", "defaultmat", "initialshadinggroup"};
    if (!names_library_ || std::ranges::count(blanks, lower_case(material)) != 0) return;
    if (!lost_libraries_.empty()) return reading_.lost_files.insert(lost_libraries_.begin(), lost_libraries_.end());
    if (!open_ended_.empty()) refuse_cut_off(open_ended_, fmt::format("it stops without the material `{}`", material));
    undefined_.push_back('`' + material + '`');
  }

  void apply_colour(Definition& definition, Material& material) {
    material.texture = open(take(definition, {"kd"}));
    // Exporters write the colour that the map replaces, which is often grey or black.
    const bool has_image = material.texture.image != no_index && !model_.images[material.texture.image].bytes.empty();
    const auto [red, green, blue] = has_image ? Vec3d{1, 1, 1} : colour(definition, "kd", {1, 1, 1});
    // Some programs mean opacity by `Tr`, and nobody exports what cannot be seen.
    const double transparency = number(definition, "tr").value_or(0);
    const double opacity = number(definition, "d").value_or(transparency < 1 ? 1 - transparency : 1);
    material.colour = {share(red), share(green), share(blue), share(opacity)};
    const Texture mask = open(take(definition, {"d"}));
    if (mask.image != material.texture.image) material.mask = mask;
    if (mask.image != no_index || opacity < 1) material.alpha = Material::Alpha::blended;
    material.double_sided = mask.image != no_index;  // The format cannot say, and leaves and hair are meant so.
  }

  void apply_lighting_maps(Definition& definition, Lighting& lighting) {
    Map normals = take(definition, {"norm", "normal", "kn"});
    lighting.may_be_heights = normals.name.empty();
    if (lighting.may_be_heights) normals = take(definition, {"bump"});
    lighting.normal_map = open(normals);
    lighting.normal_scale = static_cast<float>(normals.strength);
    lighting.emission_map = open(take(definition, {"ke"}));
    lighting.occlusion_map = open(take(definition, {"ao"}));

    lighting.is_glossiness = !definition.maps.contains("pr") && !holds(definition, "ns", "rough");
    const Map rough = take(definition, {"pr", "ns"});
    const Map metal = holds(definition, "refl", "metal") ? take(definition, {"pm", "refl"}) : take(definition, {"pm"});
    lighting.roughness_map = {open(rough), rough.channel};
    lighting.metalness_map = {open(metal), metal.channel};

    // Here a map takes its number's place.
    if (is_readable(lighting.roughness_map.texture)) lighting.roughness = 1;
    if (is_readable(lighting.metalness_map.texture)) lighting.metalness = 1;
    if (is_readable(lighting.emission_map)) lighting.emission = {1, 1, 1};
  }

  bool is_readable(const Texture& texture) const {
    return texture.image != no_index && image_size(model_.images[texture.image].bytes);
  }

  // The maps that are left are opened too, since Roblox's limits apply to them. Roblox draws none, so none is missed.
  void gather_losses(const Definition& definition, const Material& material) {
    for (const auto& [kind, map] : definition.maps) {
      // Exporters repeat the base colour as the ambient colour.
      if (open(map, false).image != material.texture.image || kind != "ka") lost_.insert(map.keyword);
    }
    for (const auto& [keyword, name] : {std::pair{"ps", "sheen"}, {"pc", "clearcoat"}, {"aniso", "anisotropy"}}) {
      if (number(definition, keyword).value_or(0) > 0) lost_.insert(name);
    }
    for (const auto& [keyword, name] : {std::pair{"ks", "specular colour"}, {"tf", "transmission colour"}}) {
      const auto [red, green, blue] = colour(definition, keyword, {});
      if (red != green || green != blue) lost_.insert(name);
    }
  }

  Texture open(const Map& map, bool is_needed = true) {
    Texture texture = map.texture;
    if (map.name.empty()) return texture;
    const auto [found, is_new] = images_.try_emplace(map.folder + map.name, model_.images.size());
    texture.image = found->second;
    if (is_new) model_.images.push_back(read_image(map));
    if (is_needed && model_.images[texture.image].bytes.empty()) {
      reading_.lost_files.emplace(found->first, Loss::missing);
    }
    return texture;
  }

  Image read_image(const Map& map) {
    std::string path = map.folder + map.name;
    std::optional<SideFile> file = reading_.open(path);
    if (!file && !map.folder.empty()) file = reading_.open(map.name);
    if (file && !file->bytes.empty()) return {map.name, std::move(file->bytes), std::move(file->file)};
    std::ranges::replace(path, '\\', '/');
    return {map.name, "", std::move(path)};
  }

  Model& model_;
  Reading& reading_;
  std::map<std::string, Definition> definitions_;
  std::map<std::string, uint32_t> images_;
  std::set<std::string> lost_;  // On the way to GLB.
  std::vector<std::string> undefined_;
  std::string open_ended_;  // A library without a last line end.
  bool names_library_;
  std::map<std::string, Loss> lost_libraries_;  // They are missed only if a face has a material.
};

}  // namespace

void read_materials(std::span<const std::string> library_lines, Model& model, Reading& reading) {
  MaterialReader reader(model, reading, !library_lines.empty());
  for (const std::string& line : library_lines) reader.read_libraries(line);
  std::vector<bool> is_used(model.materials.size());
  for (const Part& part : model.parts) {
    if (part.material != no_index) is_used[part.material] = true;
  }
  for (size_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i]) reader.apply(model.materials[i]);
  }
  reader.add_notes();
}

}  // namespace lodchain::obj
