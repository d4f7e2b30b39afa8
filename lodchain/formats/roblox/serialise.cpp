#include <charconv>

#include <fmt/compile.h>

#include "lodchain/formats/checksum.hpp"
#include "lodchain/formats/roblox/mesh.hpp"
#include "lodchain/formats/roblox/parse_text.hpp"

namespace lodchain::roblox {

namespace {

// The format has no comments, and strict readers refuse added bytes. So a level's checksum lies in the lowest three
// bits of nine bytes that make no difference: those of the first three normals or, in text, the exponents of the first
// three zeros that follow a UV.
constexpr int mark_bits = 3, mark_mask = (1 << mark_bits) - 1;
constexpr size_t marked_vertices = 3;
constexpr std::string_view marked_zero = ",0e-";
constexpr size_t signature_size = std::string_view("version 2.00\n").size();

std::vector<size_t> mark_places(std::string_view bytes) {
  std::vector<size_t> places;
  if (bytes.size() < signature_size + 4) return places;
  const auto byte = [&](size_t i) { return static_cast<uint8_t>(bytes[signature_size + i]); };
  const bool is_text = bytes.starts_with("version 1");
  const size_t vertex_size = bytes.starts_with("version 2") ? byte(2) : sizeof(Vertex);
  for (size_t vertex = 0; vertex < marked_vertices; ++vertex) {
    size_t first = signature_size + byte(0) + vertex * vertex_size + offsetof(Vertex, normal);
    if (is_text) first = std::min(bytes.find(marked_zero, vertex == 0 ? 0 : places.back()), bytes.size());
    if (is_text) first += marked_zero.size();
    for (size_t k = 0; k < 3; ++k) places.push_back(first + k * (is_text ? 1 : sizeof(float)));
  }
  if (places.back() >= bytes.size()) places.clear();
  return places;
}

std::string marked(std::string bytes) {
  const std::vector<size_t> places = mark_places(bytes);
  for (const size_t place : places) bytes[place] &= ~mark_mask;
  const std::string digits = bytes.starts_with("version 1") ? checksum(bytes) : binary_checksum(bytes);
  uint64_t sum = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), sum, 16);
  for (size_t i = 0; i < places.size(); ++i) bytes[places[i]] |= (sum >> (i * mark_bits)) & mark_mask;
  return bytes;
}

std::string text_of(const File& file) {
  // A vertex is in six faces or so, and is formatted once.
  std::vector<std::string> corners;
  corners.reserve(file.vertices.size());
  for (const Vertex& vertex : file.vertices) {
    const Vec3 p = vertex.position * first_version_scale, n = vertex.normal;
    corners.push_back(fmt::format(FMT_COMPILE("[{},{},{}][{},{},{}][{},{}"), p.x, p.y, p.z, n.x, n.y, n.z, vertex.uv[0],
                                  vertex.uv[1]));
  }
  std::string text = fmt::format("version 1.00\n{}\n", file.faces.size());
  for (const Face& face : file.faces) {
    const std::string end = &face == file.faces.data() ? std::string(marked_zero) + "000]" : ",0]";
    for (const uint32_t vertex : face) text.append(corners[vertex]).append(end);
  }
  return text;
}

template <typename T>
void put(std::string& bytes, const T& record, size_t size = sizeof(T)) {
  bytes.append(reinterpret_cast<const char*>(&record), size);
}

template <typename T>
void put_all(std::string& bytes, const std::vector<T>& records) {
  if (!records.empty()) put(bytes, records.front(), records.size() * sizeof(T));
}

std::string plain_bytes_of(const File& file) {
  const uint8_t vertex_size = file.encoding == Encoding::with_colours ? sizeof(Vertex) : size_without_colour;
  std::string bytes = "version 2.00\n";
  put(bytes, uint16_t{12});
  put(bytes, vertex_size);
  put(bytes, uint8_t{sizeof(Face)});
  put<uint32_t>(bytes, file.vertices.size());
  put<uint32_t>(bytes, file.faces.size());
  for (const Vertex& vertex : file.vertices) put(bytes, vertex, vertex_size);
  put_all(bytes, file.faces);
  return bytes;
}

std::string rigged_bytes_of(const File& file) {
  const Rig& rig = file.rig;
  const std::vector<uint32_t> level_starts{0, static_cast<uint32_t>(file.faces.size())};
  RigHeader header;
  header.size = rig.facs.empty() ? 24 : 32;
  header.vertices = file.vertices.size();
  header.faces = file.faces.size();
  header.level_entries = level_starts.size();
  header.bones = rig.bones.size();
  header.name_bytes = rig.names.size();
  header.subsets = file.subsets.size();
  header.fine_levels = 1;
  std::string bytes = rig.facs.empty() ? "version 4.01\n" : "version 5.00\n";
  put(bytes, header);
  if (!rig.facs.empty()) put(bytes, std::array{1U, static_cast<uint32_t>(rig.facs.size())});
  put_all(bytes, file.vertices);
  put_all(bytes, file.skins);
  put_all(bytes, file.faces);
  put_all(bytes, level_starts);
  put_all(bytes, rig.bones);
  bytes += rig.names;
  put_all(bytes, file.subsets);
  return bytes += rig.facs;
}

}  // namespace

std::string serialise(const File& file) {
  if (file.encoding == Encoding::text) return marked(text_of(file));
  return marked(file.rig.bones.empty() && file.rig.facs.empty() ? plain_bytes_of(file) : rigged_bytes_of(file));
}

bool is_generated(std::string_view bytes) {
  return !mark_places(bytes).empty() && marked(std::string(bytes)) == bytes;
}

}  // namespace lodchain::roblox
