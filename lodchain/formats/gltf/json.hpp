// Checked access to JSON. What has the wrong type throws MeshError.
#pragma once

#include <optional>

#include <nlohmann/json.hpp>

namespace lodchain::gltf {

using Json = nlohmann::json;

// These give null, which has no members and no items, for what is absent.
const Json& member(const Json& object, std::string_view key);
const Json& list(const Json& object, std::string_view key);
const Json& extension(const Json& object, std::string_view name);

// A count, an offset or an index.
size_t whole(const Json& value, std::string_view what);
size_t whole_at(const Json& object, std::string_view key, std::optional<size_t> fallback = std::nullopt);
// `fallback` also gives the length.
std::vector<double> numbers_at(const Json& object, std::string_view key, std::vector<double> fallback);
double number_at(const Json& object, std::string_view key, double fallback);
// Empty where there is none.
std::string text_at(const Json& object, std::string_view key);

Json parse_json(std::string_view text);
std::string text_of(const Json& value);
// The members of an object, each with a comma before it.
std::string members_of(const Json& object);
void drop_extension(Json& object, std::string_view name);
// Adds a name to a list such as `extensionsUsed`.
void declare(Json& document, const char* names, const std::string& name);
// Takes an extension's name off both lists.
void undeclare(Json& document, const std::string& name);
// Removes a member, and gives its value.
Json take(Json& object, const char* key);

inline Json named(const std::string& name) {
  return name.empty() ? Json::object() : Json{{"name", name}};
}

// Adds an item to one of a document's lists, and gives its index.
inline size_t append(Json& document, const char* list_name, Json item) {
  document[list_name].push_back(std::move(item));
  return document[list_name].size() - 1;
}

}  // namespace lodchain::gltf
