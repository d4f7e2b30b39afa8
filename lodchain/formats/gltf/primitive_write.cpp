#include <utility>

#include <fmt/ranges.h>

#include "lodchain/formats/gltf/primitive.hpp"

namespace lodchain::gltf {

namespace {

// Attribute names come from the file.
std::string quoted(std::string_view name) {
  std::string text = "\"";
  for (const char letter : name) {
    const bool is_plain = static_cast<unsigned char>(letter) >= ' ' && letter != '"' && letter != '\\';
    text += is_plain ? std::string(1, letter) : fmt::format("\\u{:04x}", static_cast<int>(letter));
  }
  return text + '"';
}

void square_tangents(std::span<float> tangents, std::span<const Vec3> normals) {
  for (size_t vertex = 0; vertex < tangents.size() / 4; ++vertex) {
    const std::span values = tangents.subspan(vertex * 4, 4);
    const Vec3 normal = normals.empty() ? Vec3{} : normals[vertex];
    Vec3 tangent = nearly_unit_or({values[0], values[1], values[2]}, {});
    if (std::abs(dot(tangent, normal)) > 1e-4F) tangent = tangent - normal * dot(tangent, normal);
    if (length(tangent) < 1e-3F) tangent = cross(normal, std::abs(normal.x) < 0.5F ? Vec3{1, 0, 0} : Vec3{0, 1, 0});
    tangent = nearly_unit_or(tangent, {1, 0, 0});
    std::ranges::copy(Vec4{tangent.x, tangent.y, tangent.z, values[3] < 0 ? -1.0F : 1.0F}, values.begin());
  }
}

class PrimitiveWriter {
 public:
  PrimitiveWriter(const Primitive& primitive, const Mesh& source, const Mesh& level, Packer& packer)
      : primitive_(primitive), source_(source), level_(level), packer_(packer), normals_(level.normals) {
    for (Vec3& normal : normals_) normal = nearly_unit_or(normal, {0, 1, 0});
  }

  std::string write() {
    const size_t indices = packer_.add_indices(level_.indices, level_.positions.size());
    std::string text = fmt::format(R"({{"indices":{},"attributes":{})", indices, attributes());
    std::vector<std::string> targets(primitive_.targets.size());
    for (size_t i = 0; i < targets.size(); ++i) targets[i] = target(i);
    if (!targets.empty()) text += fmt::format(R"(,"targets":[{}])", fmt::join(targets, ","));
    return text + primitive_.members + '}';
  }

 private:
  std::string attributes() {
    add("POSITION", Layout::floats(3), floats_of(level_.positions));
    add("NORMAL", Layout::floats(3), floats_of(normals_));
    std::vector<Vec2> flipped;
    if (primitive_.flips_v) flipped = level_.uvs;
    for (Vec2& uv : flipped) uv[1] = 1 - uv[1];
    add(primitive_.uv_name, Layout::floats(2), floats_of(primitive_.flips_v ? flipped : level_.uvs));
    add("COLOR_0", primitive_.colour_layout, colours());
    if (primitive_.has_tangents && !source_.tangents.empty()) {
      std::vector<float> tangents = from_origins(floats_of(source_.tangents), 4);
      square_tangents(tangents, normals_);
      add("TANGENT", Layout::floats(4), tangents);
    }
    for (const auto& [name, stream] : primitive_.carried) {
      add(name, stream.layout, from_origins(stream.values, stream.layout.width));
    }
    return take_members();
  }

  std::string target(size_t index) {
    for (const auto& [name, stream] : primitive_.targets[index]) {
      const bool is_morph = name == "POSITION" && index < source_.morphs.size();
      const std::span values = is_morph ? floats_of(source_.morphs[index]) : std::span(stream.values);
      add(name, stream.layout, from_origins(values, stream.layout.width));
    }
    return take_members();
  }

  std::vector<float> colours() const {
    std::vector<float> values;
    values.reserve(level_.colours.size() * primitive_.colour_layout.width);
    for (const Vec4& colour : level_.colours) {
      for (size_t k = 0; k < primitive_.colour_layout.width; ++k) values.push_back(std::clamp(colour[k], 0.0F, 1.0F));
    }
    return values;
  }

  // No values stand for zeros.
  std::vector<float> from_origins(std::span<const float> values, size_t width) const {
    std::vector<float> taken(level_.positions.size() * width);
    for (size_t vertex = 0; vertex < level_.positions.size() && !values.empty(); ++vertex) {
      const size_t origin = &level_ == &source_ ? vertex : level_.origin_of(vertex);
      for (size_t k = 0; k < width; ++k) taken[vertex * width + k] = values[origin * width + k];
    }
    return taken;
  }

  void add(std::string_view name, const Layout& layout, std::span<const float> values) {
    if (values.empty()) return;
    members_.push_back(fmt::format("{}:{}", quoted(name), packer_.add_attribute(layout, values, name == "POSITION")));
  }

  std::string take_members() { return fmt::format("{{{}}}", fmt::join(std::exchange(members_, {}), ",")); }

  const Primitive& primitive_;
  const Mesh& source_;
  const Mesh& level_;
  Packer& packer_;
  std::vector<Vec3> normals_;
  std::vector<std::string> members_;
};

}  // namespace

std::string write_primitive(const Primitive& primitive, const Mesh& source, const Mesh& level, Packer& packer) {
  return PrimitiveWriter(primitive, source, level, packer).write();
}

}  // namespace lodchain::gltf
