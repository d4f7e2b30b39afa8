#include "lodchain/formats/gltf/json.hpp"

#include <fmt/core.h>

#include "lodchain/error.hpp"
#include "lodchain/formats/gltf/container.hpp"
#include "lodchain/text.hpp"

namespace lodchain::gltf {

namespace {

// Copying and printing JSON recurse.
constexpr int deepest = 200;

bool is_too_deep(const Json& value, int room) {
  if (!value.is_structured()) return false;
  return room == 0 ||
         std::any_of(value.begin(), value.end(), [&](const Json& inner) { return is_too_deep(inner, room - 1); });
}

}  // namespace

const Json& member(const Json& object, std::string_view key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

const Json& list(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  if (!value.is_array() && !value.is_null()) fail(fmt::format("`{}` is not a list", key));
  return value;
}

const Json& extension(const Json& object, std::string_view name) {
  return member(member(object, "extensions"), name);
}

size_t whole(const Json& value, std::string_view what) {
  if (value.is_null()) fail(fmt::format("`{}` is missing where it is required", what));
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number > UINT32_MAX || number != std::floor(number)) {
    fail(fmt::format("`{}` has {:.40} where a whole number belongs", what, text_of(value)));
  }
  return static_cast<size_t>(number);
}

size_t whole_at(const Json& object, std::string_view key, std::optional<size_t> fallback) {
  const Json& value = member(object, key);
  return value.is_null() && fallback ? *fallback : whole(value, key);
}

std::vector<double> numbers_at(const Json& object, std::string_view key, std::vector<double> fallback) {
  const Json& values = list(object, key);
  if (values.is_null()) return fallback;
  const auto is_float = [](const Json& value) { return value.is_number() && std::isfinite(value.get<float>()); };
  if (values.size() != fallback.size() || !std::all_of(values.begin(), values.end(), is_float)) {
    fail(fmt::format("`{}` is not a list of {} numbers", key, fallback.size()));
  }
  return values;
}

double number_at(const Json& object, std::string_view key, double fallback) {
  const Json& value = member(object, key);
  if (!value.is_number() && !value.is_null()) fail(fmt::format("`{}` is not a number", key));
  return value.is_null() ? fallback : value.get<double>();
}

std::string text_at(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

Json parse_json(std::string_view text) {
  if (has_utf16_mark(text)) {
    throw MeshError("the file is in UTF-16, and glTF must be UTF-8; save it as UTF-8");
  }
  try {
    Json json = Json::parse(text);
    if (is_too_deep(json, deepest)) fail(fmt::format("its JSON is nested more than {} deep", deepest));
    return json;
  } catch (const Json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte);
    const std::string_view cause = error.byte > text.size()                           ? "its JSON is cut off"
                                   : std::string_view(error.what()).contains("UTF-8") ? "its JSON is not UTF-8"
                                   : before.contains('{')                             ? "its JSON is broken"
                                                                                      : "this is not a glTF file";
    throw MeshError(fmt::format("{} (at byte {}); export the model again", cause, before.size()),
                    std::ranges::count(before, '\n') + 1);
  }
}

std::string text_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string members_of(const Json& object) {
  if (!object.is_object() || object.empty()) return "";
  std::string text = text_of(object);
  text.front() = ',';
  text.pop_back();
  return text;
}

void drop_extension(Json& object, std::string_view name) {
  const auto extensions = object.find("extensions");
  if (extensions == object.end() || !extensions->is_object()) return;
  extensions->erase(std::string(name));
  if (extensions->empty()) object.erase(extensions);
}

void declare(Json& document, const char* names, const std::string& name) {
  Json& declared = document[names];
  if (std::find(declared.begin(), declared.end(), Json(name)) == declared.end()) declared.push_back(name);
}

void undeclare(Json& document, const std::string& name) {
  for (const char* names : {"extensionsUsed", "extensionsRequired"}) {
    if (!list(document, names).empty()) std::erase(document[names].get_ref<Json::array_t&>(), Json(name));
  }
}

Json take(Json& object, const char* key) {
  Json value = std::move(object[key]);
  object.erase(key);
  return value;
}

}  // namespace lodchain::gltf
