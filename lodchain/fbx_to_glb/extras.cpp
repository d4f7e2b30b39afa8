#include "lodchain/fbx_to_glb/extras.hpp"

#include "lodchain/text.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// Null for a property that has none, such as a group's heading.
Json value_of(const Document& document, const Record& property) {
  const std::string type = lower_case(property.text(1));
  if (property.values.size() <= property_value_at || type == "blob") return {};
  const auto one = [&](size_t index) -> Json {
    const Record::Value& value = property.values[index];
    if (std::holds_alternative<std::string_view>(value)) return document.unescaped(property.text(index));
    return std::holds_alternative<int64_t>(value) ? Json(property.integer(index)) : Json(property.number(index));
  };
  if (type == "bool") return property.number(property_value_at) != 0;
  // After a single value may come its limits, or an enum's labels.
  const bool is_vector = type.contains("vector") || type.contains("color") || type.starts_with("lcl ");
  if (!is_vector) return one(property_value_at);
  Json vector;
  for (size_t index = property_value_at; index < property.values.size(); ++index) vector.push_back(one(index));
  return vector;
}

}  // namespace

void add_extras(Json& described, const Document& document, const Object& object) {
  constexpr size_t flags_at = 3;
  for (const Record& property : object["Properties70"].children) {
    if (!property.text(flags_at).contains('U')) continue;
    Json value = value_of(document, property);
    if (!value.is_null()) described["extras"].emplace(document.unescaped(property.text()), std::move(value));
  }
}

}  // namespace lodchain::fbx_to_glb
