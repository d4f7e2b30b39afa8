// A cut, a back or a wrap can make a level a little larger than its source, and `size` is often Roblox's very limit.
#include "lodchain/formats/scaling.hpp"
#include "lodchain/repair/repair.hpp"

namespace lodchain {

namespace {

// `move` works in the model's space. A vertex that it leaves keeps its bits.
template <typename Move>
void move_vertices(Mesh& mesh, const Transform& place, const Move& move) {
  if (!std::isnormal(place.determinant())) return;
  const Transform back = place.inverse();
  for (Vec3& position : mesh.positions) {
    const Vec3d from = place(position), to = move(from);
    if (to != from) position = (back * Transform{.offset = to}).offset.as<float>();
  }
}

}  // namespace

void shrink_to_size(const Model& model, Shape& level, const Settings& settings) {
  constexpr double rounding = 1e-6;
  if (settings.size == 0) return;
  const Box box = shown_box(model, level);
  if (!(box.extent() > settings.size * (1 + rounding))) return;
  const double factor = settings.size * (1 - rounding) / box.extent(), half = box.extent() * factor / 2;
  const Vec3d centre = box.centre();
  const auto scaled = [&](Vec3d point) { return centre + (point - centre) * factor; };
  const auto pressed = [&](Vec3d point) {
    const auto near = [&](double value, double middle) { return std::clamp(value, middle - half, middle + half); };
    return Vec3d{near(point.x, centre.x), near(point.y, centre.y), near(point.z, centre.z)};
  };
  for (size_t part = 0; part < model.parts.size(); ++part) {
    const Object& object = model.objects[model.parts[part].object];
    if (object.is_helper || !object.is_shown()) continue;
    // Copies and locked borders must stay where they are, so only what sticks out of them moves.
    if (object.instances.size() == 1 && !settings.lock_borders) {
      move_vertices(level[part], object.instances[0], scaled);
    } else {
      for (const Transform& place : object.instances) move_vertices(level[part], place, pressed);
    }
  }
}

}  // namespace lodchain
