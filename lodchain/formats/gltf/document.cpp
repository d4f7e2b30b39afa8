#include "lodchain/formats/gltf/document.hpp"

#include <cstring>

#include <fmt/core.h>
#include <meshoptimizer.h>

#include "lodchain/error.hpp"
#include "lodchain/text.hpp"

namespace lodchain::gltf {

namespace {

// A view that was made here has its bytes in place of a buffer, and so can be renumbered.
constexpr const char* made_key = "buffer";

// The columns of a matrix start at multiples of 4 bytes.
struct Columns {
  size_t count, rows, stride;

  explicit Columns(const Layout& layout)
      : count(layout.type.starts_with("MAT") ? layout.type[3] - '0' : 1),
        rows(layout.width / count),
        stride(count == 1 ? rows * size_of(layout.component) : (rows * size_of(layout.component) + 3) / 4 * 4) {}
  size_t element_size() const { return count * stride; }
};

template <typename Stored, typename T>
void unpack_as(Elements elements, size_t count, const Layout& layout, T* out) {
  const Columns columns(layout);
  if (std::is_same_v<Stored, T> && elements.stride == columns.element_size()) {
    std::memcpy(out, elements.bytes.data(), count * elements.stride);
    return;
  }
  for (size_t element = 0; element < count; ++element) {
    for (size_t column = 0; column < columns.count; ++column) {
      const char* from = elements.bytes.data() + element * elements.stride + column * columns.stride;
      for (size_t row = 0; row < columns.rows; ++row) {
        Stored value;
        std::memcpy(&value, from + row * sizeof value, sizeof value);
        *out++ = static_cast<T>(+value);
      }
    }
  }
}

template <typename T>
std::vector<T> unpack(Elements elements, size_t count, const Layout& layout) {
  std::vector<T> values(count * layout.width);
  with_type(layout.component,
            [&]<typename Stored>(Stored) { unpack_as<Stored>(elements, count, layout, values.data()); });
  return values;
}

Component component_of(const Json& accessor) {
  const size_t code = whole_at(accessor, "componentType");
  if (code < 5120 || code > 5126 || code == 5124) fail(fmt::format("{} is not a `componentType`", code));
  return static_cast<Component>(code);
}

void check_index_type(Component component) {
  if (component != Component::u8 && component != Component::u16 && component != Component::u32) {
    fail("indices are not unsigned integers");
  }
}

// meshoptimizer asserts what is checked here.
bool decode_meshopt(const Json& compressed, std::string_view stored, size_t count, size_t stride, char* out) {
  const std::string mode = text_at(compressed, "mode"), filter = text_at(compressed, "filter");
  const auto* data = reinterpret_cast<const unsigned char*>(stored.data());
  if (mode != "ATTRIBUTES") {
    if (stride != 2 && stride != 4) return false;
    if (mode == "INDICES") return meshopt_decodeIndexSequence(out, count, stride, data, stored.size()) == 0;
    return mode == "TRIANGLES" && count % 3 == 0 &&
           meshopt_decodeIndexBuffer(out, count, stride, data, stored.size()) == 0;
  }
  if (stride == 0 || stride > 256 || stride % 4 != 0) return false;
  if (meshopt_decodeVertexBuffer(out, count, stride, data, stored.size()) != 0) return false;
  if (filter.empty() || filter == "NONE") return true;
  const auto undo = filter == "EXPONENTIAL"                 ? meshopt_decodeFilterExp
                    : filter == "OCTAHEDRAL" && stride <= 8 ? meshopt_decodeFilterOct
                    : filter == "COLOR" && stride <= 8      ? meshopt_decodeFilterColor
                    : filter == "QUATERNION" && stride == 8 ? meshopt_decodeFilterQuat
                                                            : nullptr;
  if (undo) undo(out, count, stride);
  return undo != nullptr;
}

}  // namespace

Document::Document(std::string bytes, Reading& reading)
    : reading_(reading), bytes_(std::move(bytes)), chunks_(chunks_of(bytes_)), stored_(bytes_.size()) {
  json = parse_json(chunks_.json);
  const std::string version = text_at(member(json, "asset"), "version");
  if (version.empty()) fail("this is not a glTF file: it has no `asset.version`");
  if (version != "2" && !version.starts_with("2.")) {
    fail(fmt::format("this is glTF {:.20}, and only 2 is read", version));
  }
}

size_t Document::index(std::string_view name, const Json& reference) const {
  const size_t at = whole(reference, name), size = list(json, name).size();
  if (at >= size) fail(fmt::format("it refers to {}[{}], and has only {}", name, at, size));
  return at;
}

const Json& Document::item(std::string_view name, const Json& reference) const {
  return list(json, name)[index(name, reference)];
}

void Document::claim(size_t bytes) {
  constexpr size_t allowance = 64 << 20, most_expansion = 256;
  claimed_ += bytes;
  if (claimed_ > allowance + stored_ * most_expansion) {
    fail(fmt::format("its counts ask for over {} times the memory of its own size", most_expansion));
  }
}

std::string_view Document::buffer(const Json& reference) {
  const size_t at = index("buffers", reference);
  if (const auto known = buffers_.find(at); known != buffers_.end()) return known->second;
  const Json& described = item("buffers", reference);
  const std::string uri = text_at(described, "uri");
  std::string name = fmt::format("buffers[{}]", at);
  if (uri.empty()) {
    if (at > 0 || !chunks_.binary) fail(name + " has no data");
    return buffers_[at] = *chunks_.binary;
  }
  std::optional<std::string> data = data_of(uri);
  if (!data) {
    name = percent_decoded(uri);
    std::optional<SideFile> file = reading_.open(name);
    if (const auto lost = reading_.lost_files.find(name);
        lost != reading_.lost_files.end() && lost->second == Loss::lfs_pointer) {
      throw MeshError(
          fmt::format("{}, which holds its geometry, is a Git LFS pointer; fetch it with `git lfs pull`", name));
    }
    if (!file) throw MeshError(fmt::format("cannot find {}, which holds its geometry; put it beside the mesh", name));
    data = std::move(file->bytes);
    stored_ += data->size();
  }
  const size_t size = whole_at(described, "byteLength");
  if (data->size() < size) fail(fmt::format("{} is cut off: it has {} of its {} bytes", name, data->size(), size));
  return buffers_[at] = owned_.emplace_back(std::move(*data));
}

std::string_view Document::range_of(const Json& view) {
  const std::string_view all = buffer(member(view, "buffer"));
  const size_t offset = whole_at(view, "byteOffset", 0), size = whole_at(view, "byteLength");
  if (offset + size > all.size()) fail("a buffer view runs past the end of its buffer");
  return all.substr(offset, size);
}

std::string_view Document::decompress(const Json& compressed) {
  const std::string_view stored = range_of(compressed);
  const size_t count = whole_at(compressed, "count"), stride = whole_at(compressed, "byteStride");
  claim(count * stride);
  std::string& data = owned_.emplace_back(count * stride, '\0');
  if (!decode_meshopt(compressed, stored, count, stride, data.data())) fail("its meshopt data is corrupt");
  return data;
}

std::string_view Document::view(const Json& reference) {
  const size_t at = index("bufferViews", reference);
  if (const auto known = decompressed_.find(at); known != decompressed_.end()) return known->second;
  const Json& described = item("bufferViews", reference);
  if (const Json& made = member(described, made_key); made.is_binary()) {
    return {reinterpret_cast<const char*>(made.get_binary().data()), made.get_binary().size()};
  }
  for (const char* name : meshopt_extensions) {
    const Json& compressed = extension(described, name);
    if (!compressed.is_null()) return decompressed_[at] = decompress(compressed);
  }
  return range_of(described);
}

Layout layout_of(const Json& accessor) {
  constexpr std::array<std::pair<std::string_view, size_t>, 7> widths{
      {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT2", 4}, {"MAT3", 9}, {"MAT4", 16}}};
  Layout layout{text_at(accessor, "type"), 0, component_of(accessor)};
  for (const auto& [type, width] : widths) {
    if (type == layout.type) layout.width = width;
  }
  if (layout.width == 0) fail("an accessor has no valid `type`");
  layout.normalized = member(accessor, "normalized") == true && size_of(layout.component) < 4;
  layout.sparse = !accessor.contains("bufferView");
  return layout;
}

Elements Document::elements_at(const Json& place, size_t count, size_t size) {
  const Json& reference = member(place, "bufferView");
  const std::string_view bytes = view(reference);
  const size_t stated = whole_at(item("bufferViews", reference), "byteStride", 0);
  const size_t stride = stated == 0 ? size : stated, offset = whole_at(place, "byteOffset", 0);
  if (stride < size || stride > 256) fail(fmt::format("a `byteStride` of {} does not fit its accessor", stride));
  const size_t length = count == 0 ? 0 : (count - 1) * stride + size;
  if (offset + length > bytes.size()) {
    fail(fmt::format("an accessor runs past the end of bufferViews[{}]", text_of(reference)));
  }
  return {bytes.substr(offset, length), stride};
}

std::string_view Document::elements_of(const Json& accessor) {
  return elements_at(accessor, whole_at(accessor, "count"), Columns(layout_of(accessor)).element_size()).bytes;
}

template <typename T>
std::vector<T> Document::values_of(const Json& accessor, const Layout& layout) {
  const size_t count = whole_at(accessor, "count");
  if (count == 0) return {};
  const Elements elements = layout.sparse ? Elements{} : elements_at(accessor, count, Columns(layout).element_size());
  claim(count * layout.width * sizeof(T));
  std::vector<T> values = layout.sparse ? std::vector<T>(count * layout.width) : unpack<T>(elements, count, layout);
  const Json& sparse = member(accessor, "sparse");
  const size_t changes = sparse.is_null() ? 0 : whole_at(sparse, "count");
  if (changes == 0) return values;
  const Layout index_layout{"SCALAR", 1, component_of(member(sparse, "indices"))};
  check_index_type(index_layout.component);
  const Elements where = elements_at(member(sparse, "indices"), changes, size_of(index_layout.component));
  const Elements what = elements_at(member(sparse, "values"), changes, Columns(layout).element_size());
  const std::vector<uint32_t> places = unpack<uint32_t>(where, changes, index_layout);
  const std::vector<T> others = unpack<T>(what, changes, layout);
  for (size_t i = 0; i < changes; ++i) {
    if (places[i] >= count) fail("a sparse accessor changes an element that it does not have");
    std::copy_n(&others[i * layout.width], layout.width, &values[places[i] * layout.width]);
  }
  return values;
}

Stream Document::read(const Json& reference) {
  const Json& accessor = item("accessors", reference);
  Stream stream{layout_of(accessor)};
  stream.values = values_of<float>(accessor, stream.layout);
  stream.scale_if_normalized();
  return stream;
}

void Document::replace(size_t accessor, std::span<const float> values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
  Json made;
  made[made_key] = Json::binary({bytes, bytes + values.size_bytes()});
  const size_t view = append(json, "bufferViews", std::move(made));
  Json& described = json["accessors"][accessor];
  for (const char* key : {"byteOffset", "sparse", "normalized", "min", "max"}) described.erase(key);
  described.update({{"bufferView", view}, {"componentType", Component::f32}});
}

std::vector<uint32_t> Document::read_indices(const Json& reference) {
  const Json& accessor = item("accessors", reference);
  const Layout layout = layout_of(accessor);
  check_index_type(layout.component);
  return values_of<uint32_t>(accessor, layout);
}

}  // namespace lodchain::gltf
