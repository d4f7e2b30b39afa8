#include "lodchain/measure/scene.hpp"

#include "lodchain/measure/picture.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

namespace {

template <typename Visit>
void for_each_drawn_position(const Model& model, Visit visit) {
  for (size_t part = 0; part < model.shape.size(); ++part) {
    for (const Transform& place : model.instances_of(part)) {
      for (const Vec3 position : model.shape[part].positions) visit(place(position));
    }
  }
}

}  // namespace

Frame frame_of(const Model& model) {
  Box box;
  for_each_drawn_position(model, [&](Vec3d p) { box.add(p); });
  const Vec3d centre = box.centre();
  double square = 0;
  for_each_drawn_position(model, [&](Vec3d p) { square = std::max(square, dot(p - centre, p - centre)); });
  return {centre, square > 0 ? std::sqrt(square) : 1};
}

inline void Scene::set_triangle(size_t triangle, Vec3 a, Vec3 b, Vec3 c) {
  float* cell = &columns_[triangle];
  const auto put = [&, stride = stride_](Vec3 value) {
    cell[0] = value.x;
    cell[stride] = value.y;
    cell[2 * stride] = value.z;
    cell += 3 * stride;
  };
  put(a);
  put(b);
  put(c);
  put(unit_or(area_vector(a, b, c), {0, 1, 0}));
}

Scene::Scene(const Model& model, const Shape& shape, const Frame& frame) {
  const PhaseTimer timer(Phase::scene);
  for (size_t part = 0; part < shape.size(); ++part) size_ += shape[part].triangles() * model.instances_of(part).size();
  size_ = (size_ + most_lanes - 1) / most_lanes * most_lanes;
  stride_ = size_ | most_lanes;  // An odd number of cache lines keeps the columns out of each other's cache sets.
  columns_ = std::make_unique_for_overwrite<float[]>(12 * stride_);

  size_t triangle = 0;
  std::vector<Vec3> points;
  const double scale = 1 / frame.radius;
  for (size_t part = 0; part < shape.size(); ++part) {
    const Mesh& mesh = shape[part];
    points.resize(mesh.positions.size());
    for (const Transform& place : model.instances_of(part)) {
      std::ranges::transform(mesh.positions, points.begin(),
                             [&](Vec3 p) { return ((place(p) - frame.centre) * scale).as<float>(); });
      const size_t second = place.determinant() < 0 ? 2 : 1;  // A mirrored instance keeps its outside out.
      for (size_t i = 0; i < mesh.indices.size(); i += 3) {
        const uint32_t* v = &mesh.indices[i];
        set_triangle(triangle++, points[v[0]], points[v[second]], points[v[3 - second]]);
      }
    }
  }
  while (triangle < size_) set_triangle(triangle++, {}, {}, {});
}

}  // namespace lodchain
