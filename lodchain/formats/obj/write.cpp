#include <span>

#include <fmt/compile.h>
#include <meshoptimizer.h>

#include "lodchain/formats/marks.hpp"
#include "lodchain/formats/obj/colours.hpp"
#include "lodchain/formats/obj/obj.hpp"
#include "lodchain/formats/obj/source.hpp"

namespace lodchain::obj {

namespace {

struct Point {
  Vec3 position;
  Vec4 colour;
};

class Writer {
 public:
  Writer(const ObjSource& source, const Shape& level) : source_(source), level_(level) {}

  std::string write() && {
    text_.reserve(64 * count_triangles(level_));
    text_.append(obj_mark).append(blank_checksum) += '\n';
    for (const std::string& library : source_.libraries) name_line("mtllib", library);
    for (size_t first = 0, end = 0; first < level_.size(); first = end) {
      while (end < level_.size() && source_.labels[end].object_number == source_.labels[first].object_number) ++end;
      write_object(first, end);
    }
    seal(text_);
    return std::move(text_);
  }

 private:
  void name_line(std::string_view keyword, std::string_view name) {
    text_.append(keyword).append(name.empty() ? "" : " ").append(name) += '\n';
  }

  void number_line(std::string_view keyword, std::span<const float> numbers) {
    std::array<char, 160> line;
    char* end = std::ranges::copy(keyword, line.data()).out;
    for (const float number : numbers) {
      *end++ = ' ';
      end = fmt::format_to(end, FMT_COMPILE("{}"), number);
    }
    *end++ = '\n';
    text_.append(line.data(), end - line.data());
  }

  void position_line(const Point& point, bool coloured) {
    const auto [x, y, z] = point.position;
    const auto [red, green, blue, alpha] =
        coloured ? written_colour(point.colour, source_.style.has_byte_colours) : Vec4{};
    const std::array numbers{x, y, z, red, green, blue, alpha};
    const size_t channels = !coloured ? 0 : source_.style.has_alpha ? 4 : 3;
    if (source_.model.origin == Vec3d{}) return number_line("v", std::span(numbers).first(3 + channels));
    const Vec3d p = point.position.as<double>() + source_.model.origin;
    text_ += fmt::format("v {1:.{0}f} {2:.{0}f} {3:.{0}f}", source_.style.decimals, p.x, p.y, p.z);
    number_line("", std::span(numbers).subspan(3, channels));
  }

  // Writes each distinct value once, so that faces stay joined across seams. Returns every value's OBJ index.
  template <typename T, typename WriteLine>
  static std::vector<uint32_t> write_distinct(const std::vector<T>& values, uint32_t& written, WriteLine write_line) {
    std::vector<uint32_t> numbers(values.size());
    meshopt_generateVertexRemap(numbers.data(), nullptr, values.size(), values.data(), values.size(), sizeof(T));
    const uint32_t first = written + 1;
    for (size_t i = 0; i < values.size(); ++i) {
      numbers[i] += first;
      if (numbers[i] <= written) continue;
      write_line(values[i]);
      ++written;
    }
    return numbers;
  }

  void write_object(size_t first, size_t end) {
    if (source_.labels[first].object_number != 0) name_line("o", source_.labels[first].object);
    group_ = {};
    std::vector<Point> points;
    std::vector<Vec2> uvs;
    std::vector<Vec3> normals;
    const auto meshes = std::span(level_).subspan(first, end - first);
    const bool coloured = std::ranges::any_of(meshes, [](const Mesh& mesh) { return !mesh.colours.empty(); });
    for (const Mesh& mesh : meshes) {
      for (size_t i = 0; i < mesh.positions.size(); ++i) {
        points.push_back({mesh.positions[i], mesh.colours.empty() ? Vec4{1, 1, 1, 1} : mesh.colours[i]});
      }
      uvs.insert(uvs.end(), mesh.uvs.begin(), mesh.uvs.end());
      normals.insert(normals.end(), mesh.normals.begin(), mesh.normals.end());
    }
    const auto v = write_distinct(points, positions_, [&](const Point& point) { position_line(point, coloured); });
    const auto vt = write_distinct(uvs, uvs_, [&](Vec2 uv) { number_line("vt", uv); });
    const auto vn = write_distinct(normals, normals_, [&](Vec3 n) { number_line("vn", std::array{n.x, n.y, n.z}); });

    Numbers numbers{v.data(), vt.data(), vn.data()};
    for (size_t part = first; part < end; ++part) {
      const Mesh& mesh = level_[part];
      if (mesh.indices.empty()) continue;
      write_labels(part);
      write_faces(mesh, numbers);
      numbers = {numbers.v + mesh.positions.size(), numbers.vt + mesh.uvs.size(), numbers.vn + mesh.normals.size()};
    }
  }

  void write_labels(size_t part) {
    const Labels& labels = source_.labels[part];
    if (labels.group != group_) name_line("g", group_ = labels.group);
    const uint32_t material = source_.model.parts[part].material;
    if (material != no_index) name_line("usemtl", source_.model.materials[material].name);
    if (labels.smooth != smooth_) name_line("s", labels.smooth ? "1" : "off");
    smooth_ = labels.smooth;
  }

  struct Numbers {
    const uint32_t *v, *vt, *vn;
  };

  // A vertex is in six faces or so, and is formatted once.
  void write_faces(const Mesh& mesh, Numbers numbers) {
    struct CornerText {
      std::array<char, 35> text;
      uint8_t size;
    };
    std::vector<CornerText> corners(mesh.positions.size());
    for (size_t i = 0; i < corners.size(); ++i) {
      char* end = fmt::format_to(corners[i].text.data(), FMT_COMPILE(" {}"), numbers.v[i]);
      if (!mesh.uvs.empty() || !mesh.normals.empty()) *end++ = '/';
      if (!mesh.uvs.empty()) end = fmt::format_to(end, FMT_COMPILE("{}"), numbers.vt[i]);
      if (!mesh.normals.empty()) end = fmt::format_to(end, FMT_COMPILE("/{}"), numbers.vn[i]);
      corners[i].size = end - corners[i].text.data();
    }
    std::array<char, 4 * sizeof(CornerText)> line{'f'};
    for (size_t i = 0; i < mesh.indices.size(); i += 3) {
      char* end = line.data() + 1;
      for (size_t k = i; k < i + 3; ++k) {
        const CornerText& corner = corners[mesh.indices[k]];
        std::memcpy(end, corner.text.data(), corner.text.size());
        end += corner.size;
      }
      *end++ = '\n';
      text_.append(line.data(), end - line.data());
    }
  }

  const ObjSource& source_;
  const Shape& level_;
  std::string text_;
  uint32_t positions_ = 0, uvs_ = 0, normals_ = 0;
  std::string_view group_;
  bool smooth_ = false;
};

}  // namespace

std::string ObjSource::encode(const Shape& level) const {
  return Writer(*this, level).write();
}

}  // namespace lodchain::obj
