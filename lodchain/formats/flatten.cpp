#include "lodchain/formats/flatten.hpp"

#include <utility>

#include <fmt/ranges.h>

#include "lodchain/error.hpp"
#include "lodchain/rest_pose.hpp"

namespace lodchain {

namespace {

Mesh transformed(Mesh mesh, const Transform& transform) {
  if (transform == Transform{}) {
    for (const Vec3 position : mesh.positions) storable(position.as<double>());
    return mesh;
  }
  transform_vertices(mesh, 0, mesh.positions.size(), transform);
  const bool mirrors = transform.determinant() < 0;
  for (size_t i = 0; mirrors && i < mesh.indices.size(); i += 3) std::swap(mesh.indices[i + 1], mesh.indices[i + 2]);
  return mesh;
}

// These formats have no morph targets, so the shape that the file shows must be the one that is stored.
void apply_rest_morphs(Model& model) {
  for (size_t part = 0; part < model.shape.size(); ++part) {
    apply_morphs(model.shape[part], rest_weights(model, model.parts[part].object));
  }
  for (size_t object = 0; object < model.rest->morph_weights.size(); ++object) {
    const std::vector<float> applied = std::exchange(model.rest->morph_weights[object], {});
    for (Pose& pose : model.poses) {
      std::vector<float>& weights = pose.morph_weights[object];
      weights.resize(std::max(weights.size(), applied.size()));
      for (size_t target = 0; target < applied.size(); ++target) weights[target] -= applied[target];
    }
  }
}

class Flattener {
 public:
  explicit Flattener(Model model)
      : flat_(std::move(model)),
        parts_of_(parts_by_object(flat_)),
        objects_(std::exchange(flat_.objects, {})),
        parts_(std::exchange(flat_.parts, {})),
        shape_(std::exchange(flat_.shape, {})),
        poses_(flat_.poses),
        is_rebased_(flat_.joints.size()) {
    for (Pose& pose : flat_.poses) pose.instances.clear(), pose.morph_weights.clear();
  }

  Model flatten() && {
    for (size_t object = 0; object < objects_.size(); ++object) {
      if (!objects_[object].is_shown() && !objects_[object].is_helper) continue;
      for (size_t i = 0; i < objects_[object].instances.size(); ++i) add_instance(object, i);
    }
    return std::move(flat_);
  }

 private:
  void add_instance(size_t object, size_t instance) {
    const std::string& name = objects_[object].name;
    const std::vector<Transform>& instances = objects_[object].instances;
    const Transform& place = instances[instance];
    const Transform back = std::isnormal(place.determinant()) ? place.inverse() : Transform{};
    for (const uint32_t part : parts_of_[object]) {
      rebase_joints(shape_[part], back);
      flat_.parts.emplace_back(parts_[part]).object = flat_.objects.size();
      const bool is_last = instance + 1 == instances.size();
      flat_.shape.push_back(transformed(is_last ? std::move(shape_[part]) : Mesh(shape_[part]), place));
    }
    flat_.objects.push_back({.name = instance == 0 ? name : fmt::format("{}.{:03}", name, instance),
                             .is_helper = objects_[object].is_helper,
                             .origin = objects_[object].origin});
    // Once only, as there is a name for each instance.
    if (instance == 0) flat_.objects.back().other_names = objects_[object].other_names;
    for (size_t pose = 0; pose < poses_.size(); ++pose) {
      // A remade model's poses may lack its new objects.
      poses_[pose].instances.resize(objects_.size());
      poses_[pose].morph_weights.resize(objects_.size());
      const std::vector<Transform>& moved = poses_[pose].instances[object];
      flat_.poses[pose].instances.push_back({instance < moved.size() ? moved[instance] * back : Transform{}});
      flat_.poses[pose].morph_weights.push_back(poses_[pose].morph_weights[object]);
    }
  }

  // A pose's joints start from a skinned object's space, which becomes the model's.
  void rebase_joints(const Mesh& mesh, const Transform& back) {
    if (mesh.influences.empty()) return;
    if (!has_skin_) {
      for (size_t joint = 0; joint < flat_.joints.size(); ++joint) rebase(joint, back);
    }
    has_skin_ = true;
    for (const auto& [joints, weights] : mesh.influences) {
      for (size_t k = 0; k < joints.size(); ++k) {
        if (weights[k] == 0 || is_rebased_[joints[k]]) continue;
        rebase(joints[k], back);
        is_rebased_[joints[k]] = true;
      }
    }
  }

  void rebase(size_t joint, const Transform& back) {
    for (size_t pose = 0; pose < poses_.size(); ++pose) {
      flat_.poses[pose].joints[joint] = poses_[pose].joints[joint] * back;
    }
  }

  Model flat_;
  std::vector<std::vector<uint32_t>> parts_of_;
  std::vector<Object> objects_;
  std::vector<Part> parts_;
  Shape shape_;
  std::vector<Pose> poses_;
  std::vector<bool> is_rebased_;  // By a mesh that it moves. The other joints go with the first skinned mesh.
  bool has_skin_ = false;
};

}  // namespace

Vec3 storable(Vec3d position) {
  if (!(length(position) <= 1e30)) throw MeshError("an object is placed beyond 1e30; check its scale and position");
  return position.as<float>();
}

void transform_vertices(Mesh& mesh, size_t first, size_t count, const Transform& transform) {
  const auto some = [&](auto& stream) {
    return stream.empty() ? std::span(stream) : std::span(stream).subspan(first, count);
  };
  const auto& [x, y, z, offset] = transform;
  const double side = transform.determinant() < 0 ? -1 : 1;
  const Transform linear{x, y, z}, for_normals{cross(y, z) * side, cross(z, x) * side, cross(x, y) * side};
  for (Vec3& position : some(mesh.positions)) position = storable(transform(position));
  for (Vec3& normal : some(mesh.normals)) {
    const Vec3d turned = for_normals(normal);
    if (length(turned) > 0) normal = unit_or((turned * (1 / length(turned))).as<float>(), normal);
  }
  for (Vec4& tangent : some(mesh.tangents)) {
    const Vec3 along = unit_or(linear({tangent[0], tangent[1], tangent[2]}).as<float>(), {1, 0, 0});
    tangent = {along.x, along.y, along.z, tangent[3] * static_cast<float>(side)};
  }
  for (std::vector<Vec3>& morph : mesh.morphs) {
    for (Vec3& move : some(morph)) move = linear(move).as<float>();
  }
}

Model flattened(Model model) {
  if (model.rest) {
    apply_rest_morphs(model);
    model.poses.push_back(*model.rest);
  }
  Model flat = Flattener(std::move(model)).flatten();
  if (flat.rest) {
    flat.rest = std::move(flat.poses.back());
    flat.poses.pop_back();
  }
  return flat;
}

std::vector<Vec2> image_uvs(const Model& model, size_t part, const Mesh& mesh, bool v_runs_down) {
  const uint32_t material = model.parts[part].material;
  const Transform map = material == no_index ? Transform{} : model.materials[material].texture.uv_map;
  std::vector<Vec2> uvs = mesh.uvs;
  for (auto& [u, v] : uvs) {
    const Vec3d mapped = map({u, v, 0});
    u = static_cast<float>(mapped.x);
    v = static_cast<float>(v_runs_down == model.v_runs_down ? mapped.y : 1 - mapped.y);
  }
  return uvs;
}

bool has_morphs(const Model& model) {
  return std::ranges::any_of(model.shape, [](const Mesh& mesh) { return !mesh.morphs.empty(); });
}

bool has_skin(const Model& model) {
  return std::ranges::any_of(model.shape, [](const Mesh& mesh) { return !mesh.influences.empty(); });
}

void note_losses(std::string_view format, std::initializer_list<std::pair<bool, std::string_view>> things,
                 Reading& reading) {
  std::vector<std::string_view> lost;
  for (const auto& [is_present, name] : things) {
    if (is_present) lost.push_back(name);
  }
  if (lost.empty()) return;
  reading.note_of_losses = reading.notes.emplace_back(
      fmt::format("{} levels are without its {}; use --format glb to keep more", format, fmt::join(lost, ", ")));
}

}  // namespace lodchain
