#include "lodchain/formats/roblox/bones.hpp"

#include <cstring>
#include <map>

#include <fmt/core.h>

#include "lodchain/error.hpp"
#include "lodchain/pose.hpp"

namespace lodchain::roblox {

namespace {

constexpr size_t longest_name = 1024;

// A bone can only turn, so any scale, shear or mirroring of the bind pose goes.
std::array<Vec3, 3> rotation_rows(const Transform& bind) {
  const Vec3 y = unit_or(bind.y.as<float>(), {});
  const Vec3 z = unit_or(cross(unit_or(bind.x.as<float>(), {}), y), {}), x = cross(y, z);
  if (z == Vec3{}) return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  return {{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}};
}

uint16_t add_bone(Rig& rig, std::string_view name, uint16_t parent, const Transform& bind) {
  if (rig.bones.size() == no_bone) throw MeshError("a .mesh file holds at most 65535 bones; use --format glb");
  rig.bones.push_back(
      {static_cast<uint32_t>(rig.names.size()), parent, parent, 0, rotation_rows(bind), bind.offset.as<float>()});
  rig.names.append(name.substr(0, std::min(name.find('\0'), longest_name))) += '\0';
  return rig.bones.size() - 1;
}

// Roblox does not say what a bone's culling distance means. In its own files it is about as far as the bone's
// vertices reach.
void set_culling_distances(const Model& model, Inheritance& inheritance) {
  for (size_t part = 0; part < model.parts.size(); ++part) {
    for (size_t vertex = 0; vertex < inheritance.weights[part].size(); ++vertex) {
      const Vec3 position = model.shape[part].positions[vertex];
      const auto& [bones, shares] = inheritance.weights[part][vertex];
      for (size_t k = 0; k < bones.size() && shares[k] > 0; ++k) {
        Bone& bone = inheritance.rig.bones[bones[k]];
        bone.culling_distance = std::max(bone.culling_distance, length(position - bone.position));
      }
    }
  }
}

// After the names come three matrices of translations. Each is plain floats, or steps between two floats.
void scale_facs(std::string& facs, double factor) {
  const auto read = [&]<typename T>(size_t at, T number) {
    if (at + sizeof number > facs.size()) corrupt("its FACS data is cut off");
    std::memcpy(&number, &facs[at], sizeof number);
    return number;
  };
  constexpr size_t header = 24, matrix_header = 10, plain = 1, stepped = 2;
  size_t at = header + read(0, uint32_t{}) + read(4, uint32_t{});
  for (int axis = 0; axis < 3; ++axis) {
    const size_t kind = read(at, uint16_t{}), count = size_t{read(at + 2, uint32_t{})} * read(at + 6, uint32_t{});
    if ((kind != plain && kind != stepped) || count > facs.size()) corrupt("its FACS data has an unknown matrix");
    at += matrix_header;
    for (size_t i = 0; i < (kind == plain ? count : 2); ++i, at += sizeof(float)) {
      const auto scaled = static_cast<float>(read(at, float{}) * factor);
      std::memcpy(&facs[at], &scaled, sizeof scaled);
    }
    if (kind == stepped) at += count * sizeof(uint16_t);
  }
}

}  // namespace

std::vector<Joint> joints_of(const Rig& rig) {
  std::vector<Joint> joints;
  for (const Bone& bone : rig.bones) {
    if (bone.name > rig.names.size()) corrupt(fmt::format("the name of bone {} is missing", joints.size()));
    const std::string_view name = std::string_view(rig.names).substr(bone.name, longest_name);
    const auto& [a, b, c] = bone.rows;
    const Transform bind{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, bone.position.as<double>()};
    // A pose is meant to have no scale. Within these bounds its inverse still fits floats.
    const bool is_sized =
        std::abs(bind.determinant()) >= 1e-18 && length(bind.x) + length(bind.y) + length(bind.z) <= 1e6;
    if (!is_sized || !(length(bind.offset) <= 1e30)) {
      corrupt(fmt::format("the pose of bone {} is flat or not a number", joints.size()));
    }
    if (bone.parent != no_bone && bone.parent >= rig.bones.size()) {
      corrupt(fmt::format("the parent of bone {} is missing", joints.size()));
    }
    joints.push_back(
        {std::string(name.substr(0, name.find('\0'))), bone.parent == no_bone ? no_index : bone.parent, bind});
  }
  if (parents_first(joints).size() < joints.size()) corrupt("a bone is its own ancestor");
  return joints;
}

void make_up_poses(Model& model, const Rig& rig) {
  // Lips and lids turn far less than elbows.
  rig.facs.empty() ? complete_poses(model) : complete_poses(model, 0.15);
}

void scale_rig(Rig& rig, double factor) {
  for (Bone& bone : rig.bones) {
    bone.position = (bone.position.as<double>() * factor).as<float>();
    bone.culling_distance = static_cast<float>(bone.culling_distance * factor);
  }
  if (!rig.facs.empty()) scale_facs(rig.facs, factor);
}

void inherit_skins(const Model& model, Inheritance& inheritance) {
  if (model.joints.empty()) return;
  Rig& rig = inheritance.rig;
  std::map<std::string, uint16_t> by_name;
  const auto bone_named = [&](const std::string& name, uint16_t parent, const Transform& bind) {
    const auto [entry, is_new] = by_name.try_emplace(name);
    if (is_new) entry->second = add_bone(rig, name, parent, bind);
    return entry->second;
  };
  std::vector<uint16_t> bone_of(model.joints.size());
  for (const uint32_t joint : parents_first(model.joints)) {
    const auto& [name, parent, bind] = model.joints[joint];
    bone_of[joint] = bone_named(name.empty() ? fmt::format("Bone{}", joint) : name,
                                parent == no_index ? no_bone : bone_of[parent], bind);
  }
  inheritance.weights.resize(model.parts.size());
  for (size_t part = 0; part < model.parts.size(); ++part) {
    const Mesh& mesh = model.shape[part];
    if (model.is_helper(part)) continue;
    for (auto [joints, shares] : mesh.influences) {
      for (uint32_t& joint : joints) joint = bone_of[joint];
      inheritance.weights[part].push_back(weights_of(joints, shares));
    }
    if (!mesh.influences.empty()) continue;
    const uint32_t carrier = carrier_of(model, part);
    const uint16_t bone = carrier == no_index ? bone_named("Unskinned", no_bone, {}) : bone_of[carrier];
    inheritance.weights[part].assign(mesh.positions.size(), {{bone}, {255}});
  }
  set_culling_distances(model, inheritance);
}

}  // namespace lodchain::roblox
