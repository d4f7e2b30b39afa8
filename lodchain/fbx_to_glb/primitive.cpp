#include "lodchain/fbx_to_glb/primitive.hpp"

#include <bit>

#include "lodchain/srgb.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// One attribute, with `width` numbers for each of a slot's corners.
struct Stream {
  std::string name;
  size_t width;
  std::vector<float> numbers;
  size_t target = none;  // The morph target that it belongs to.
};

std::array<float, 3> numbers_of(Vec3 vector) {
  return {vector.x, vector.y, vector.z};
}

float linear(float srgb) {
  return from_srgb(std::clamp(srgb, 0.0F, 1.0F));
}

// A geometric transform, as it acts on offsets and on normals.
struct Turns {
  Transform offsets, normals;

  explicit Turns(const Transform& t) : offsets{t.x, t.y, t.z} {
    const double sign = t.determinant() < 0 ? -1 : 1;
    normals = {cross(t.y, t.z) * sign, cross(t.z, t.x) * sign, cross(t.x, t.y) * sign};
  }
  Vec3 offset(Vec3 vector) const { return offsets(vector).as<float>(); }
  Vec3 normal(Vec3 vector) const { return unit_or(normals(vector).as<float>(), {0, 1, 0}); }
};

// The attributes of a slot's corners.
class Attributes {
 public:
  std::vector<Stream> streams;
  std::vector<uint32_t> triangles;  // In the slot's corners.

  Attributes(const Geometry& geometry, const Slot& slot, const Transform& geometric)
      : triangles(slot.triangles), geometry_(geometry), turns_(geometric), corners_(slot.corners) {
    add("POSITION", [&](size_t i) { return numbers_of(geometric(position(i)).as<float>()); });
    add_normals();
    if (geometric.determinant() < 0) {
      for (size_t i = 0; i < triangles.size(); i += 3) std::swap(triangles[i + 1], triangles[i + 2]);
    }
  }

  void add_target(const Offsets& offsets, size_t target) {
    add("POSITION", [&](size_t i) { return numbers_of(turns_.offset(offsets.points[point(i)])); }, target);
    if (normals_.empty() || offsets.normals.empty()) return;
    const auto turned = [&](size_t i) {
      return numbers_of(turns_.normal(normals_[i] + offsets.normals[point(i)]) - turns_.normal(normals_[i]));
    };
    add("NORMAL", turned, target);
    // Many exporters write only zeros here.
    const auto is_slight = [](float change) { return std::abs(change) <= 1e-4F; };
    if (std::ranges::all_of(streams.back().numbers, is_slight)) streams.pop_back();
  }

  void add_paint() {
    for (size_t set = 0; set < geometry_.uvs.size(); ++set) {
      add("TEXCOORD_" + std::to_string(set), [&](size_t i) {
        const float* uv = geometry_.uvs[set].at(corners_[i]);
        return std::array{uv[0], 1 - uv[1]};
      });
    }
    for (size_t set = 0; set < geometry_.colours.size(); ++set) {
      add("COLOR_" + std::to_string(set), [&](size_t i) {
        const float* rgba = geometry_.colours[set].at(corners_[i]);
        return std::array{linear(rgba[0]), linear(rgba[1]), linear(rgba[2]), std::clamp(rgba[3], 0.0F, 1.0F)};
      });
    }
  }

  void add_influences(const Skin& skin) {
    size_t most = 0;
    for (size_t i = 0; i < corners_.size(); ++i) most = std::max(most, skin.influences[point(i)].size());
    for (size_t set = 0; set * 4 < most; ++set) {
      const auto add_set = [&](const char* name, auto member) {
        add(name + std::to_string(set), [&](size_t i) {
          const std::vector<Influence>& all = skin.influences[point(i)];
          std::array<float, 4> four{};
          for (size_t k = 0; k < 4 && set * 4 + k < all.size(); ++k) four[k] = all[set * 4 + k].*member;
          return four;
        });
      };
      add_set("JOINTS_", &Influence::joint);
      add_set("WEIGHTS_", &Influence::weight);
    }
  }

 private:
  uint32_t point(size_t i) const { return geometry_.point_of[corners_[i]]; }
  Vec3 position(size_t i) const { return geometry_.points[point(i)]; }

  template <typename Value>
  void add(std::string name, const Value& value_at, size_t target = none) {
    Stream& stream = streams.emplace_back(std::move(name), std::tuple_size_v<decltype(value_at(0))>);
    stream.target = target;
    stream.numbers.reserve(stream.width * corners_.size());
    for (size_t i = 0; i < corners_.size(); ++i) {
      // Adding zero turns -0 into 0, so that equal numbers have equal bytes.
      for (const float number : value_at(i)) stream.numbers.push_back(number + 0.0F);
    }
  }

  // glTF wants every normal to have length 1, so a corner without one takes its triangle's.
  void add_normals() {
    if (geometry_.normals.empty()) return;
    for (const uint32_t corner : corners_) {
      const float* normal = geometry_.normals.front().at(corner);
      normals_.push_back({normal[0], normal[1], normal[2]});
    }
    for (size_t i = 0; i < triangles.size(); ++i) {
      Vec3& normal = normals_[triangles[i]];
      const auto at = [&](size_t k) { return position(triangles[i - i % 3 + k]); };
      if (!std::isnormal(dot(normal, normal))) normal = area_vector(at(0), at(1), at(2));
    }
    add("NORMAL", [&](size_t i) { return numbers_of(turns_.normal(normals_[i])); });
  }

  const Geometry& geometry_;
  Turns turns_;
  std::span<const uint32_t> corners_;
  std::vector<Vec3> normals_;  // As the file has them.
};

// Turns `corners` into vertex numbers, and returns a corner for each vertex.
std::vector<uint32_t> join_corners(std::span<const Stream> streams, std::vector<uint32_t>& corners) {
  const auto bytes_at = [](const Stream& stream, uint32_t corner) {
    return std::string_view(reinterpret_cast<const char*>(&stream.numbers[corner * stream.width]), stream.width * 4);
  };
  std::vector<uint32_t> kept, table(std::bit_ceil(corners.size() + corners.size() / 4 + 1), UINT32_MAX);
  for (uint32_t& corner : corners) {
    size_t slot = 0;
    for (const Stream& stream : streams) slot = slot * 31 + std::hash<std::string_view>()(bytes_at(stream, corner));
    const auto matches = [&](const Stream& s) { return bytes_at(s, corner) == bytes_at(s, kept[table[slot]]); };
    while (table[slot &= table.size() - 1] != UINT32_MAX && !std::ranges::all_of(streams, matches)) ++slot;
    if (table[slot] == UINT32_MAX) {
      table[slot] = kept.size();
      kept.push_back(corner);
    }
    corner = table[slot];
  }
  return kept;
}

size_t write_stream(Glb& glb, const Stream& stream, std::span<const uint32_t> kept) {
  std::vector<float> numbers(kept.size() * stream.width);
  for (size_t i = 0; i < kept.size(); ++i) {
    std::copy_n(&stream.numbers[kept[i] * stream.width], stream.width, &numbers[i * stream.width]);
  }
  if (stream.name.starts_with("JOINTS")) return glb.add_joints(std::vector<uint16_t>(numbers.begin(), numbers.end()));
  return glb.add_accessor(numbers, stream.width, Glb::Use::vertices);
}

}  // namespace

Json write_primitives(Glb& glb, const Geometry& geometry, const Transform& geometric, const BlendShapes& blend_shapes,
                      const Skin& skin) {
  std::vector<Offsets> targets;
  targets.reserve(blend_shapes.shapes.size());
  for (const BlendShape& shape : blend_shapes.shapes) targets.emplace_back(shape, geometry.points.size());
  Json primitives;
  for (const Slot& slot : geometry.slots) {
    Attributes attributes(geometry, slot, geometric);
    for (size_t target = 0; target < targets.size(); ++target) attributes.add_target(targets[target], target);
    attributes.add_paint();
    if (!skin.joints.empty()) attributes.add_influences(skin);
    const std::vector<uint32_t> kept = join_corners(attributes.streams, attributes.triangles);
    Json& primitive = primitives.emplace_back();
    primitive["indices"] = glb.add_indices(attributes.triangles);
    for (const Stream& stream : attributes.streams) {
      Json& names = stream.target == none ? primitive["attributes"] : primitive["targets"][stream.target];
      names[stream.name] = write_stream(glb, stream, kept);
    }
  }
  return primitives;
}

}  // namespace lodchain::fbx_to_glb
