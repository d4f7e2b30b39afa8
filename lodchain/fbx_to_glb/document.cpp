#include "lodchain/fbx_to_glb/document.hpp"

#include <bit>
#include <ranges>
#include <unordered_map>

#include "lodchain/fbx_to_glb/records.hpp"
#include "lodchain/formats/gltf/container.hpp"
#include "lodchain/text.hpp"

namespace lodchain::fbx_to_glb {

using namespace std::literals;

std::vector<const Object*> Object::children(std::string_view kind, std::string_view of_type) const {
  std::vector<const Object*> found;
  for (const auto& [source, key] : sources) {
    if (key.empty() && source->is(kind) && (of_type.empty() || source->type == of_type)) found.push_back(source);
  }
  return found;
}

const Record* Object::property(std::string_view key) const {
  for (const Record* owner : {record, defaults}) {
    if (!owner) continue;
    for (const Record& one : std::views::reverse((*owner)["Properties70"].children)) {
      if (one.text() == key && one.values.size() > property_value_at) return &one;
    }
  }
  return nullptr;
}

double Object::number(std::string_view key, double fallback) const {
  const Record* found = property(key);
  return found ? found->number(property_value_at) : fallback;
}

Vec3d Object::vector(std::string_view key, Vec3d fallback) const {
  const Record* found = property(key);
  if (!found || found->values.size() < property_value_at + 3) return fallback;
  return {found->number(property_value_at), found->number(property_value_at + 1), found->number(property_value_at + 2)};
}

std::string_view Object::text(std::string_view key) const {
  const Record* found = property(key);
  return found ? found->text(property_value_at) : std::string_view();
}

Document::Document(std::string_view file)
    : is_binary_(file.starts_with("Kaydara FBX Binary")),
      top_(is_binary_ ? parse_binary(file) : parse_text(without_utf8_mark(file))),
      root_{&top_},
      settings_{&top_["GlobalSettings"]},
      objects_(top_["Objects"].children.size()) {
  if (top_["Connections"].name.empty()) throw corrupt("it ends before the connections of its objects");
  read_objects();
}

void Document::read_objects() {
  std::unordered_map<std::string_view, const Record*> templates;
  for (const Record& kind : top_["Definitions"].children) templates[kind.text()] = &kind["PropertyTemplate"];
  std::unordered_map<int64_t, Object*> by_id;
  for (size_t i = 0; i < objects_.size(); ++i) {
    const Record& record = top_["Objects"].children[i];
    // The name comes with a class: "Model::Hero" in ASCII, and "Hero\0\1Model" in binary.
    std::string_view name = record.text(1).substr(0, record.text(1).find("\0\1"sv));
    if (!is_binary_ && name.contains("::")) name.remove_prefix(name.find("::") + 2);
    objects_[i] = {&record, templates[record.name], unescaped(name), record.text(2)};
    by_id[record.integer()] = &objects_[i];
  }
  by_id[0] = &root_;
  for (const Record& connection : top_["Connections"].children) {
    const std::string_view kind = connection.text();
    const auto source = by_id.find(connection.integer(1)), target = by_id.find(connection.integer(2));
    if ((kind != "OO" && kind != "OP") || source == by_id.end() || target == by_id.end()) continue;
    target->second->sources.push_back({source->second, connection.text(3)});
    source->second->targets.push_back({target->second, connection.text(3)});
  }
}

std::vector<const Object*> Document::all(std::string_view kind) const {
  std::vector<const Object*> found;
  for (const Object& object : objects_) {
    if (object.is(kind)) found.push_back(&object);
  }
  return found;
}

std::string Document::unescaped(std::string_view text) const {
  if (is_binary_) return std::string(text);
  constexpr std::array escapes{std::pair("&quot;"sv, '"'), std::pair("&cr;"sv, '\r'), std::pair("&lf;"sv, '\n')};
  std::string plain;
  while (!text.empty()) {
    const auto* escape = std::ranges::find_if(escapes, [&](const auto& one) { return text.starts_with(one.first); });
    plain += escape == escapes.end() ? text[0] : escape->second;
    text.remove_prefix(escape == escapes.end() ? 1 : escape->first.size());
  }
  return plain;
}

std::string Document::content(const Record& record) const {
  std::string bytes;
  for (size_t piece = 0; piece < record.values.size(); ++piece) {
    const std::string_view text = record.text(piece);
    try {
      bytes += is_binary_ ? text : *gltf::data_of("data:;base64," + std::string(text));
    } catch (const MeshError&) {
      throw corrupt("an embedded file is not valid base 64");
    }
  }
  return bytes;
}

std::vector<float> Document::packed_floats(const Record& record) const {
  if (is_binary_ || header()["FBXVersion"].integer() < 7200) return record.numbers<float>();
  std::vector<float> floats;
  for (const int64_t bits : record.numbers<int64_t>())
    floats.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return floats;
}

}  // namespace lodchain::fbx_to_glb
