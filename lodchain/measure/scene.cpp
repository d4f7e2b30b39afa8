#include "lodchain/measure/scene.hpp"

#include "lodchain/pose.hpp"
#include "lodchain/profile.hpp"
#include "lodchain/simd/dispatch.hpp"

namespace lodchain {

namespace {

size_t times_drawn(const Model& model, size_t part) {
  const Object& object = model.objects[model.parts[part].object];
  return object.is_helper || !object.is_shown() ? 0 : object.instances.size();
}

// Takes one instance of a part, or of a level's version of it, to the model's space.
struct Placing {
  const Model& model;
  const Pose* pose;
  size_t part, instance;

  const Transform& transform() const {
    const bool moves = pose != nullptr && model.shape[part].influences.empty();
    return (moves ? pose->instances[model.parts[part].object] : model.instances_of(part))[instance];
  }

  template <typename Visit>
  void for_each_position(const Mesh& mesh, Visit visit) const {
    const Transform place = transform();
    if (pose == nullptr) {
      for (const Vec3 position : mesh.positions) visit(place(position));
      return;
    }
    for (size_t i = 0; i < mesh.positions.size(); ++i) {
      visit(posed(model, *pose, part, instance, mesh.origin_of(i), mesh.positions[i]));
    }
  }

  // `rigid` turns the directions of a part that no joint bends.
  Vec3 turned(Vec3 direction, const Transform& rigid, uint32_t origin) const {
    const auto by = [&](const Transform& map) {
      return map.x * direction.x + map.y * direction.y + map.z * direction.z;
    };
    const std::vector<Influences>& influences = model.shape[part].influences;
    if (pose == nullptr || influences.empty()) return unit_or(by(rigid).as<float>(), {});
    Vec3d sum{};
    for (size_t k = 0; k < 4; ++k)
      sum = sum + by(pose->joints[influences[origin].joints[k]]) * influences[origin].weights[k];
    return unit_or(sum.as<float>(), {});
  }

  std::vector<Vec3> normals(const Mesh& mesh) const {
    const auto [x, y, z, offset] = transform().determinant() == 0 ? Transform{} : transform().inverse();
    const Transform transposed{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}};
    std::vector<Vec3> result(mesh.normals.size());
    for (size_t i = 0; i < result.size(); ++i) result[i] = turned(mesh.normals[i], transposed, mesh.origin_of(i));
    return result;
  }

  // A stream that the cutter does not carry.
  template <typename T>
  std::vector<T> inherited(const Mesh& mesh, std::vector<T> Mesh::* stream) const {
    if (!(mesh.*stream).empty() || mesh.origins.empty()) return mesh.*stream;
    const std::vector<T>& of_source = model.shape[part].*stream;
    std::vector<T> values(of_source.empty() ? 0 : mesh.origins.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = of_source[mesh.origins[i]];
    return values;
  }

  std::vector<Vec4> tangents(const Mesh& mesh) const {
    std::vector<Vec4> result = mesh.normals.empty() ? std::vector<Vec4>() : inherited(mesh, &Mesh::tangents);
    const Transform& place = transform();
    const float hand = place.determinant() < 0 ? -1 : 1;
    for (size_t i = 0; i < result.size(); ++i) {
      const auto [x, y, z, w] = result[i];
      const Vec3 along = turned({x, y, z}, place, mesh.origin_of(i));
      result[i] = {along.x, along.y, along.z, w * hand};
    }
    return result;
  }
};

[[gnu::always_inline]] inline void put(Corners& corners, size_t slot, Vec3 a, Vec3 b, Vec3 c) {
  auto& [of_a, of_b, of_c] = corners.columns;
  of_a[0][slot] = a.x, of_a[1][slot] = a.y, of_a[2][slot] = a.z;
  of_b[0][slot] = b.x, of_b[1][slot] = b.y, of_b[2][slot] = b.z;
  of_c[0][slot] = c.x, of_c[1][slot] = c.y, of_c[2][slot] = c.z;
}

void pad(Corners& corners, size_t slot) {
  for (; slot % most_lanes != 0; ++slot) put(corners, slot, {}, {}, {});
}

}  // namespace

Frame frame_of(const Model& model, const Pose* pose) {
  const auto for_each_position = [&](auto visit) {
    for (size_t part = 0; part < model.shape.size(); ++part) {
      for (size_t instance = 0; instance < times_drawn(model, part); ++instance) {
        Placing{model, pose, part, instance}.for_each_position(model.shape[part], visit);
      }
    }
  };
  Box box;
  for_each_position([&](Vec3d p) { box.add(p); });
  const Vec3d centre = box.extent() >= 0 ? box.centre() : Vec3d{};
  double square = 0;
  for_each_position([&](Vec3d p) { square = std::max(square, dot(p - centre, p - centre)); });
  return {centre, square > 0 ? std::sqrt(square) : 1};
}

void Scene::add_parts(const Stage& stage, const Shape& shape, bool with_holes) {
  const Vec3d centre = stage.frame.centre;
  const double scale = 1 / stage.frame.radius;
  for (size_t part = 0; part < shape.size(); ++part) {
    const Mesh& mesh = shape[part];
    const Paint& paint = palette_.of_part(part);
    if (paint.has_holes != with_holes || mesh.indices.empty()) continue;
    for (size_t instance = 0; instance < times_drawn(stage.model, part); ++instance) {
      const Placing placing{stage.model, stage.pose, part, instance};
      std::vector<Vec3> points(mesh.positions.size());
      Vec3* point = points.data();
      placing.for_each_position(mesh, [&](Vec3d p) { *point++ = ((p - centre) * scale).as<float>(); });
      pieces_.push_back({&mesh, &paint, size_, placing.transform().determinant() < 0, std::move(points),
                         placing.normals(mesh), static_cast<uint32_t>(part), static_cast<uint32_t>(instance)});
      if (paint.normal_map) pieces_.back().tangents = placing.tangents(mesh);
      pieces_.back().other_uvs = placing.inherited(mesh, &Mesh::other_uvs);
      size_ += mesh.triangles();
    }
  }
}

Scene::Scene(const Stage& stage, const Shape& shape) : palette_(stage.palette) {
  const PhaseTimer timer(Phase::scene);
  add_parts(stage, shape, false);
  solid_size_ = size_;
  solid_pieces_ = pieces_.size();
  add_parts(stage, shape, true);
}

void Scene::fetch(size_t first, size_t count, Corners& corners) const {
  size_t slot = 0;
  for (const Piece* piece = &piece_of(first); slot < count; ++piece) {
    for (const size_t end = std::min(count, piece->first_triangle + piece->mesh->triangles() - first); slot < end;
         ++slot) {
      const auto [a, b, c] = piece->vertices(first + slot);
      put(corners, slot, piece->points[a], piece->points[b], piece->points[c]);
    }
  }
  pad(corners, slot);
}

void Scene::fetch(std::span<const uint32_t> triangles, Corners& corners) const {
  const Piece* piece = &piece_of(triangles.front());
  size_t slot = 0;
  for (const uint32_t triangle : triangles) {
    if (triangle >= piece->first_triangle + piece->mesh->triangles()) piece = &piece_of(triangle);
    const auto [a, b, c] = piece->vertices(triangle);
    put(corners, slot++, piece->points[a], piece->points[b], piece->points[c]);
  }
  pad(corners, slot);
}

}  // namespace lodchain
