#include <map>
#include <set>

#include <fmt/core.h>

#include "lodchain/error.hpp"
#include "lodchain/formats/marks.hpp"
#include "lodchain/formats/obj/ending.hpp"
#include "lodchain/formats/obj/mesh.hpp"
#include "lodchain/formats/obj/mtl.hpp"
#include "lodchain/formats/obj/obj.hpp"
#include "lodchain/formats/obj/parse.hpp"
#include "lodchain/formats/obj/smoothing.hpp"
#include "lodchain/formats/obj/source.hpp"
#include "lodchain/profile.hpp"
#include "lodchain/text.hpp"

namespace lodchain::obj {

namespace {

void refuse_utf16(std::string_view text) {
  const bool has_wide_letters = text.size() > 3 && text[0] != '\0' && text[1] == '\0' && text[3] == '\0';
  if (has_utf16_mark(text) || has_wide_letters) throw MeshError("the text is UTF-16; save it as UTF-8", 1);
}

[[noreturn]] void refuse_index(std::string_view text, const Chunk& chunk, size_t corner, size_t positions) {
  const int32_t index = chunk.position_indices[corner];
  const Face* face = chunk.faces.data();
  for (; corner >= face->corners; ++face) corner -= face->corners;
  throw MeshError(index < 1 ? "a negative vertex index is out of range: it counts back past the first vertex"
                            : fmt::format("vertex index {} is out of range: there are {}", index, positions),
                  line_number(text, chunk.text.data() + face->offset));
}

void mark_used(std::string_view text, const Chunk& chunk, std::span<uint8_t> used) {
  for (const int32_t& index : chunk.position_indices.values) {
    const size_t position = static_cast<size_t>(index) - 1;
    if (position >= used.size()) refuse_index(text, chunk, &index - chunk.position_indices.values.data(), used.size());
    used[position] = 1;
  }
}

// Whether faces use each position. Throws unless there are faces, and their positions exist and are finite.
std::vector<uint8_t> used_positions(std::string_view text, const Statements& statements) {
  const Vertices& vertices = statements.vertices;
  std::vector<uint8_t> used(vertices.positions.size());
  for (const Chunk& chunk : statements.chunks) mark_used(text, chunk, used);
  for (const auto& [index, place] : vertices.unusable) {
    if (!used[index]) continue;
    const Vec3d p = vertices.positions[index];
    const bool is_nan = std::isnan(p.x) || std::isnan(p.y) || std::isnan(p.z);
    throw MeshError(fmt::format("a face uses this position, which is {}; repair or delete the vertex",
                                is_nan ? "NaN (not a number)" : "not finite or beyond 1e30"),
                    line_number(text, place));
  }
  if (std::ranges::find(used, 1) == used.end()) {
    throw MeshError(
        "no faces in it; it is cut off, or holds only points, lines or curves; export it as a polygon mesh");
  }
  return used;
}

void note_left_out(std::span<const Chunk> chunks, std::span<const uint8_t> used, Reading& reading) {
  const size_t notes = reading.notes.size(), unused = std::ranges::count(used, 0);
  if (std::ranges::any_of(chunks, &Chunk::has_lines))
    reading.notes.emplace_back("levels are without its lines and points");
  if (std::ranges::any_of(chunks, &Chunk::has_curves)) {
    reading.notes.emplace_back("levels are without its curves and free-form surfaces; export them as polygons");
  }
  if (reading.notes.size() == notes && unused >= few_strays && 20 * unused >= used.size()) {
    reading.notes.push_back(
        fmt::format("no face uses {} of its {} vertices; if a part is missing, export it again", unused, used.size()));
  }
}

void choose_origin(std::span<const Vec3d> positions, std::span<const uint8_t> used, ObjSource& source) {
  Box box;
  for (size_t i = 0; i < used.size(); ++i) {
    if (used[i]) box.add(positions[i]);
  }
  constexpr double far = 16;  // Sizes from the origin, where a float has lost 4 of its 24 bits.
  if (box.extent() <= 0 || length(box.centre()) < far * box.extent()) return;
  source.model.origin = box.centre();
  source.style.decimals = std::max(0, 7 - static_cast<int>(std::floor(std::log10(box.extent()))));
}

// Sorts faces into parts by the labels in force, in order of first appearance.
class PartSorter {
 public:
  explicit PartSorter(ObjSource& source) : source_(source) {}

  std::vector<std::vector<FaceRun>> sort(const std::vector<Chunk>& chunks) && {
    for_each_run(chunks, [&](const Label& label) { apply(label); }, [&](const FaceRun& run) { add(run); });
    return std::move(runs_);
  }

 private:
  void apply(const Label& label) {
    switch (label.kind) {
      case Label::object:
        now_ = {now_.object_number + 1, std::string(label.text), "", now_.smooth};
        break;
      case Label::group:
        now_.group = label.text;
        break;
      case Label::smoothing:
        now_.smooth = smoothing_group(label.text) != 0;
        break;
      case Label::material:
        material_ = materials_.try_emplace(label.text, materials_.size()).first->second;
        if (material_ == source_.model.materials.size()) source_.model.materials.push_back({std::string(label.text)});
        break;
      case Label::library:
        if (libraries_.insert(label.text).second) source_.libraries.emplace_back(label.text);
    }
  }

  void add(const FaceRun& run) {
    Model& model = source_.model;
    const uint32_t object = objects_.try_emplace({now_.object_number, now_.group}, objects_.size()).first->second;
    if (object == model.objects.size()) model.objects.push_back({now_.object.empty() ? now_.group : now_.object});
    const uint32_t part = parts_.try_emplace({object, material_}, parts_.size()).first->second;
    if (part == model.parts.size()) {
      model.parts.push_back({object, material_});
      source_.labels.push_back(now_);
      runs_.emplace_back();
    }
    source_.labels[part].smooth |= now_.smooth;
    runs_[part].push_back(run);
  }

  ObjSource& source_;
  Labels now_;
  uint32_t material_ = no_index;
  std::set<std::string_view> libraries_;
  std::map<std::string_view, uint32_t> materials_;
  std::map<std::pair<uint32_t, std::string>, uint32_t> objects_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> parts_;
  std::vector<std::vector<FaceRun>> runs_;
};

}  // namespace

std::unique_ptr<Source> load(std::string bytes, Reading& reading) {
  refuse_utf16(bytes);
  const Ending ending = close_text(bytes);
  Statements statements = parse(bytes);

  const PhaseTimer timer(Phase::parse);
  const std::vector<uint8_t> used = used_positions(bytes, statements);
  refuse_if_cut_off(bytes, ending, statements, used);
  note_left_out(statements.chunks, used, reading);
  turn_groups_into_normals(statements, reading.level_extension);
  auto source = std::make_unique<ObjSource>();
  const auto runs = PartSorter(*source).sort(statements.chunks);
  choose_origin(statements.vertices.positions, used, *source);
  source->style.has_alpha = statements.vertices.has_alpha;
  source->style.has_byte_colours = statements.vertices.has_byte_colours;
  MeshBuilder builder(bytes, statements.vertices, source->model.origin);
  for (const auto& part : runs) source->model.shape.push_back(builder.build(part));
  read_materials(source->libraries, source->model, reading);
  source->reading = reading;
  return source;
}

void ObjSource::scale(double factor) {
  Source::scale(factor);
  style.decimals = std::max(0, style.decimals - static_cast<int>(std::floor(std::log10(factor))));
}

void check_level(std::string bytes) {
  if (has_utf16_mark(bytes)) return;
  const bool was_ours = mark_in(bytes) != Mark::none;
  const Ending ending = close_text(bytes);
  const Statements statements = parse(bytes);
  // A person may want a level with nothing to draw.
  const auto has_faces = [](const Chunk& chunk) { return !chunk.faces.empty(); };
  const auto names_something = [](const Chunk& chunk) { return !chunk.labels.empty() || chunk.text.starts_with('#'); };
  if (!was_ours && std::ranges::none_of(statements.chunks, has_faces) &&
      (names_something(statements.chunks[0]) || !statements.vertices.positions.empty())) {
    return;
  }
  const std::vector<uint8_t> used = used_positions(bytes, statements);
  // After a whole last line, the signs of a cut are also those of an edit.
  if (was_ours && (!ending.has_line_end || ending.is_padded)) refuse_if_cut_off(bytes, ending, statements, used);
}

}  // namespace lodchain::obj
