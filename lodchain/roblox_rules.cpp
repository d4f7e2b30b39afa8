#include "lodchain/roblox_rules.hpp"

#include <map>
#include <ranges>
#include <set>
#include <span>

#include <fmt/ranges.h>

#include "lodchain/caps.hpp"
#include "lodchain/formats/flatten.hpp"
#include "lodchain/roblox_limits.hpp"
#include "lodchain/solid/watertight.hpp"
#include "lodchain/wording.hpp"

namespace lodchain {

namespace {

constexpr double largest_part = 2048;

// In studs. What fits any one of the largest sizes passes.
struct SizeLimit {
  Preset preset;
  std::string_view name;
  Vec3d least;
  std::array<Vec3d, 3> most;
};

// An accessory's are those of a back accessory at Classic and Normal scale and of layered clothing, which hold every
// other type's. A body's are those of the scales Normal, Slender and Classic.
constexpr std::array<SizeLimit, 6> size_limits{{
    {Preset::accessory, "an accessory", {}, {{{10, 7, 4.5}, {9.86, 8.59, 4.87}, {8, 8, 8}}}},
    {Preset::body, "a body", {1.35, 3.6, 0.7}, {{{8.6, 9.5, 2.25}, {6, 9.5, 2}, {8, 9.1, 2}}}},
    {Preset::head, "a head", {0.5, 0.5, 0.5}, {{{3, 2, 2}, {2, 2, 2}, {1.5, 1.8, 2}}}},
    {Preset::torso, "a torso", {0.85, 1.7, 0.7}, {{{4.6, 3.5, 2.25}, {3, 3.5, 2}, {4, 3.8, 2}}}},
    {Preset::arm, "an arm", {0.25, 1.5, 0.25}, {{{2, 4.5, 2}, {1.5, 4, 2}, {2, 3, 2}}}},
    {Preset::leg, "a leg", {0.25, 1.4, 0.5}, {{{1.5, 4, 2}, {1.5, 4, 2}, {1.5, 3.5, 2}}}},
}};

bool fits(Vec3d size, Vec3d room) {
  room = room * 1.0001;  // Floats miss a size that was typed exactly.
  return size.x <= room.x && size.y <= room.y && size.z <= room.z;
}

// What Studio makes one MeshPart of.
struct Piece {
  std::string name;
  std::vector<uint32_t> parts;
  size_t copies = 1;
  bool is_shown = true;
  Box box;                  // Of all copies.
  double longest_side = 0;  // Of one copy.
};

class Checker {
 public:
  Checker(const Model& model, const Shape& lod0, const Settings& settings)
      : model_(model), lod0_(lod0), settings_(settings) {}

  Readiness check(size_t file_size) && {
    find_pieces();
    check_any_mesh();
    if (settings_.preset != Preset::none) check_specification(), check_upload(file_size);
    if (is_avatar_item(settings_.preset)) check_avatar_item();
    return std::move(result_);
  }

 private:
  static Vec3d studs_of(const Box& box) { return box.high - box.low; }

  void find_pieces() {
    const bool is_joined = settings_.format == ".mesh";
    for (uint32_t part = 0; part < lod0_.size(); ++part) {
      const Object& object = model_.objects[model_.parts[part].object];
      if (object.is_helper || lod0_[part].indices.empty()) continue;
      Piece& piece = pieces_[is_joined ? 0 : model_.parts[part].object];
      piece.name = is_joined || object.name.empty() ? "the mesh" : fmt::format("`{}`", object.name);
      piece.parts.push_back(part);
      piece.copies = object.instances.size();
      piece.is_shown = object.is_shown();
    }
    Box whole;
    for (Piece& piece : pieces_ | std::views::values) {
      for (size_t copy = 0; copy < piece.copies; ++copy) {
        Box box;
        for (const uint32_t part : piece.parts) {
          for (const Vec3 position : lod0_[part].positions) box.add(model_.instances_of(part)[copy](position));
        }
        piece.longest_side = std::max(piece.longest_side, box.extent());
        for (const Vec3d corner : {box.low, box.high}) piece.box.add(corner);
      }
      if (piece.is_shown) whole.add(piece.box.low), whole.add(piece.box.high);
    }
    if (whole.extent() >= 0) result_.studs = studs_of(whole);
  }

  void warn(std::string_view fault, std::string_view cure) {
    result_.warnings.push_back(fmt::format("{}; {}", fault, cure));
  }

  // A preset would have mended it already.
  std::string_view cure_by_preset(std::string_view without, std::string_view with) const {
    return settings_.preset == Preset::none ? without : with;
  }

  // With `bake` on, these faults are left only where the levels cannot have new maps, or the source's are unreadable.
  std::string cure_by_bake(std::string_view by_hand) const {
    if (settings_.bake == Bake::never) return fmt::format("set `bake` to auto, or {}", by_hand);
    return fmt::format(
        "{}; a bake could do that, but needs readable maps, OBJ or GLB levels, and in an action `*.lod*.*` under "
        "`needs.write`",
        by_hand);
  }

  // `fault_of` gives what to say after a piece's name, or nothing where it keeps the rule.
  template <typename FaultOf>
  void check_pieces(std::string_view rule, std::string_view cure, FaultOf fault_of) {
    std::vector<std::string> faults;
    for (const Piece& piece : pieces_ | std::views::values) {
      if (const std::string fault = fault_of(piece); !fault.empty()) faults.push_back(piece.name + ' ' + fault);
    }
    if (!faults.empty()) warn(fmt::format("{}: {}", rule, some_of(faults)), cure);
  }

  // For a rule that a bake could mend.
  template <typename FaultOf>
  void check_bakeable(std::string_view rule, std::string_view by_hand, FaultOf fault_of) {
    for (const bool has_size : {true, false}) {
      const std::string cure =
          has_size ? cure_by_bake(by_hand) : fmt::format("{}, as no bake reaches an object whose scale is 0", by_hand);
      check_pieces(rule, cure, [&](const Piece& piece) {
        return (piece.longest_side > 0) == has_size ? std::string(fault_of(piece)) : "";
      });
    }
  }

  void check_any_mesh() {
    const size_t cap = cap_of(Preset::mesh);
    check_pieces(fmt::format("Roblox takes {} triangles a mesh", cap),
                 cure_by_preset("lower `cap`, or set `preset` to mesh, which splits it", "lower `cap`"),
                 [&](const Piece& piece) {
                   const size_t triangles = count_triangles(lod0_, piece.parts);
                   return triangles > cap ? fmt::format("has {}", triangles) : "";
                 });
    check_pieces(fmt::format("a part is at most {} studs long", largest_part), "scale it down with `size`",
                 [](const Piece& piece) {
                   return piece.longest_side > largest_part ? fmt::format("measures {:.6g}", piece.longest_side) : "";
                 });
    if (model_.most_influences > most_influences && keeps_all_attributes(settings_)) {
      warn(fmt::format("Roblox takes {} bone influences a vertex, and one has {}", most_influences,
                       model_.most_influences),
           cure_by_preset("set a `preset`, which keeps the strongest",
                          "limit the weights to 4 a vertex before you export"));
    }
    check_images();
  }

  void check_images() {
    const size_t limit = largest_map(settings_.preset);
    std::vector<std::string> large, foreign;
    for (const Image& image : model_.images) {
      if (image.bytes.empty()) continue;
      const auto [width, height] = image_size(image.bytes).value_or(ImageSize{});
      if (std::max(width, height) > limit) large.push_back(fmt::format("`{}` is {} x {}", image.name, width, height));
      if (!roblox_takes_image(image.bytes)) foreign.push_back(fmt::format("`{}` is none of them", image.name));
    }
    if (!large.empty()) {
      warn(fmt::format("{0} takes textures of up to {1} x {1} pixels: {2}",
                       is_avatar_item(settings_.preset) ? "the Marketplace" : "Roblox", limit, some_of(large)),
           cure_by_preset("set `texture` to 4096 or less", "save them smaller"));
    }
    if (!foreign.empty() && settings_.preset != Preset::none) {
      warn("Roblox takes PNG, JPEG, TGA and BMP textures: " + some_of(foreign), "save them as PNG");
    }
  }

  void check_specification() {
    check_bakeable("Roblox takes one material a mesh", "give it one material", [&](const Piece& piece) {
      std::set<uint32_t> materials;
      for (const uint32_t part : piece.parts) materials.insert(model_.parts[part].material);
      const std::string_view verb = settings_.format == ".mesh" ? "stems from" : "has";
      return materials.size() > 1 ? fmt::format("{} {} materials", verb, materials.size()) : "";
    });
    check_bakeable("Roblox wants UVs from 0 to 1", "move them into that square", [&](const Piece& piece) {
      float low = 0, high = 1;
      for (const uint32_t part : piece.parts) {
        for (const auto [u, v] : image_uvs(model_, part, lod0_[part], model_.v_runs_down)) {
          low = std::min({low, u, v}), high = std::max({high, u, v});
        }
      }
      return low < -uv_slack || high > 1 + uv_slack ? fmt::format("reaches {:.4g}", -low > high - 1 ? low : high) : "";
    });
    check_bakeable("Roblox has no texture transforms", "lay all of its maps out alike", [&](const Piece& piece) {
      const auto is_mapped = [&](uint32_t part) {
        const uint32_t index = model_.parts[part].material;
        return index != no_index && !lod0_[part].uvs.empty() && has_uv_transform(model_.materials[index]);
      };
      return settings_.format != ".mesh" && std::ranges::any_of(piece.parts, is_mapped) ? "has one" : "";
    });
    if (model_.uv_sets > 1 && keeps_all_attributes(settings_)) {
      warn(fmt::format("Roblox takes one UV set a mesh, and one has {}", model_.uv_sets), "delete the others");
    }
    check_thickness();
    check_pieces("Roblox wants no weights on the root bone", "give them to another bone", [&](const Piece& piece) {
      return std::ranges::any_of(piece.parts, [&](uint32_t part) { return follows_root(part); }) ? "has some" : "";
    });
  }

  // What was split from one object still makes one solid.
  void check_thickness() {
    const auto solid_of = [&](const Piece& piece) {
      const uint32_t object = model_.parts[piece.parts[0]].object;
      return model_.is_remade && settings_.preset == Preset::mesh ? model_.objects[object].origin : object;
    };
    std::map<uint32_t, Flatness> solids;
    for (const Piece& piece : pieces_ | std::views::values) {
      for (const uint32_t part : piece.parts) solids[solid_of(piece)].add(lod0_[part], model_.instances_of(part)[0]);
    }
    // Before a model is remade, the repairs give its flat objects some thickness.
    const auto was_flat = [&](const Piece& piece) {
      return model_.is_remade ? settings_.lock_borders : is_flat(model_, model_.shape, piece.parts);
    };
    for (const bool is_by_cut : {false, true}) {
      check_pieces("Roblox wants meshes with some thickness",
                   is_by_cut ? "raise `cap`, or name it in `keep`" : "extrude it", [&](const Piece& piece) {
                     if (!solids[solid_of(piece)].is_flat() || was_flat(piece) == is_by_cut) return "";
                     return is_by_cut ? "is flat once it is cut" : "is flat";
                   });
    }
  }

  void check_upload(size_t file_size) {
    if (file_size <= largest_upload) return;
    warn(fmt::format("Roblox takes uploads of up to 20 MB, and lod0 has {:.1f}",
                     std::ceil(static_cast<double>(file_size) / 1e5) / 10),
         "lower `cap` or `texture`, or export it with fewer animations");
  }

  bool follows_root(uint32_t part) const {
    for (const auto& [joints, weights] : model_.shape[part].influences) {
      for (size_t k = 0; k < joints.size(); ++k) {
        if (weights[k] > 0 && is_root_bone(model_.joints[joints[k]])) return true;
      }
    }
    return false;
  }

  void check_avatar_item() {
    check_bakeable("an avatar item must be watertight", "fill its holes and turn its faces outwards",
                   [&](const Piece& piece) { return fault_of(check_closure(lod0_, piece.parts)); });
    check_budget();
    check_size(settings_.preset, "this", result_.studs);
    check_bakeable("an avatar item must have no vertex colours", "paint them into a texture", [&](const Piece& piece) {
      return std::ranges::any_of(piece.parts, [&](uint32_t part) { return is_tinted(lod0_[part]); }) ? "has some" : "";
    });
    check_skins();
    if (settings_.preset == Preset::accessory || settings_.preset == Preset::head) check_single_mesh();
    if (settings_.preset == Preset::accessory) return;
    check_pieces("a body part must be opaque", "set its opacity to 1", [&](const Piece& piece) {
      const auto is_clear = [&](uint32_t part) {
        const uint32_t index = model_.parts[part].material;
        if (index == no_index || is_bundled(piece)) return false;
        return model_.materials[index].alpha != Material::Alpha::opaque && model_.materials[index].colour[3] < 1;
      };
      return std::ranges::any_of(piece.parts, is_clear) ? "has a transparent material" : "";
    });
    if (settings_.preset == Preset::body) check_body();
  }

  static bool is_tinted(const Mesh& mesh) {
    return std::ranges::any_of(mesh.colours, [](const Vec4& colour) { return colour != Vec4{1, 1, 1, 1}; });
  }

  // Such as the hair that comes with a body.
  bool is_bundled(const Piece& piece) const {
    return settings_.preset != Preset::accessory && asset_of(piece.name).first == Preset::accessory;
  }

  std::string_view kind_name() const {
    return std::ranges::find(size_limits, settings_.preset, &SizeLimit::preset)->name;
  }

  void check_skins() {
    const auto has_skin = [&](const Piece& piece) {
      return settings_.format != ".obj" && !model_.shape[piece.parts[0]].influences.empty();
    };
    if (settings_.preset == Preset::body || has_cages(model_)) {
      check_pieces("bodies and layered clothing must have a skin", "bind it to an R15 rig, and write the levels as GLB",
                   [&](const Piece& piece) { return has_skin(piece) || is_bundled(piece) ? "" : "has none"; });
    } else if (settings_.preset == Preset::accessory) {
      check_pieces("an accessory without cages is rigid, and must have no skin",
                   "export it without its rig, or add cages",
                   [&](const Piece& piece) { return has_skin(piece) ? "has one" : ""; });
    }
  }

  void check_single_mesh() {
    size_t meshes = 0;
    for (const Piece& piece : pieces_ | std::views::values) meshes += is_bundled(piece) ? 0 : piece.copies;
    if (meshes < 2) return;
    warn(fmt::format("{} must be a single mesh, and this has {}", kind_name(), meshes),
         "join them, and delete hidden ones");
  }

  void check_budget() {
    size_t triangles = 0;
    for (const Piece& piece : pieces_ | std::views::values) {
      if (piece.is_shown && !is_bundled(piece)) triangles += count_triangles(lod0_, piece.parts);
    }
    const size_t budget = cap_of(settings_.preset);
    if (triangles <= budget) return;
    warn(fmt::format("Roblox takes {} triangles for {}, and this has {}", budget, kind_name(), triangles),
         "lower `cap`, or leave it to the preset");
  }

  void check_body() {
    std::vector<std::string> missing;
    for (const std::string_view name : body_meshes) {
      if (!has_object(model_, name)) missing.emplace_back(name);
    }
    if (!missing.empty())
      warn("a body has 15 meshes with set names, and this lacks " + some_of(missing), "add or rename them");
    std::map<std::pair<Preset, bool>, std::pair<Box, std::vector<std::string>>> assets;
    for (const Piece& piece : pieces_ | std::views::values) {
      auto& [box, names] = assets[asset_of(piece.name)];
      for (const Vec3d corner : {piece.box.low, piece.box.high}) box.add(corner);
      names.push_back(piece.name);
    }
    for (const auto& [asset, found] : assets) {
      if (asset.first == Preset::body || asset.first == Preset::accessory) continue;
      Vec3d size = studs_of(found.first);
      // An arm in a T-pose lies along X.
      if (asset.first == Preset::arm && size.x > size.y) std::swap(size.x, size.y);
      // In an A-pose its box says little.
      if (asset.first == Preset::arm && size.x > 0.6 * size.y) continue;
      check_size(asset.first, fmt::format("that of {}", some_of(found.second)), size);
    }
  }

  void check_size(Preset preset, std::string_view subject, Vec3d size) {
    const auto& [_, name, least, most] = *std::ranges::find(size_limits, preset, &SizeLimit::preset);
    if (std::ranges::none_of(most, [&](Vec3d room) { return fits(size, room); })) {
      warn(fmt::format("too large for {} of any type or scale, such as {}: {} is {}", name, studs_text(most[0]),
                       subject, studs_text(size)),
           "scale it down with `size`");
    } else if (!fits(least, size)) {
      warn(fmt::format("too small for {}, which is at least {}: {} is {}", name, studs_text(least), subject,
                       studs_text(size)),
           "scale it up with `size`");
    }
  }

  const Model& model_;
  const Shape& lod0_;
  const Settings& settings_;
  std::map<uint32_t, Piece> pieces_;  // By object.
  Readiness result_;
};

}  // namespace

Readiness check_for_roblox(const Model& model, const Shape& lod0, const Settings& settings, size_t file_size) {
  return Checker(model, lod0, settings).check(file_size);
}

std::string studs_text(Vec3d size) {
  const auto text = [](double side) { return side < 1000 ? fmt::format("{:.3g}", side) : fmt::format("{:.0f}", side); };
  return fmt::format("{} x {} x {} studs", text(size.x), text(size.y), text(size.z));
}

}  // namespace lodchain
