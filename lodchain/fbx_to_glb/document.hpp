// What FBX's records mean: objects with properties, and the connections between them.
#pragma once

#include "lodchain/fbx_to_glb/records.hpp"
#include "lodchain/geometry.hpp"

namespace lodchain::fbx_to_glb {

constexpr size_t none = ~size_t{0};

// A property's record holds its name, type, label and flags, and then its value.
constexpr size_t property_value_at = 4;

struct Object;

struct Connection {
  const Object* object;
  std::string_view property;  // Of the target. Empty for a connection to the whole object.
};

struct Object {
  const Record* record = nullptr;    // Its name is the object's kind, such as "Model" or "Geometry".
  const Record* defaults = nullptr;  // The file's template for that kind.
  std::string name;
  std::string_view type;                     // Such as "Mesh" or "LimbNode".
  std::vector<Connection> sources, targets;  // In the file's order. A child is a source of its parent.

  const Record& operator[](std::string_view child) const { return (*record)[child]; }
  bool is(std::string_view kind) const { return record->name == kind; }
  // Those that are connected to the whole object. An empty `of_type` matches any.
  std::vector<const Object*> children(std::string_view kind, std::string_view of_type = {}) const;

  // Its own, or else the template's. Null if neither has a value for it.
  const Record* property(std::string_view key) const;
  double number(std::string_view key, double fallback) const;
  Vec3d vector(std::string_view key, Vec3d fallback = {0, 0, 0}) const;
  std::string_view text(std::string_view key) const;
};

class Document {
 public:
  // `file` must outlive it. Throws MeshError.
  explicit Document(std::string_view file);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const Object& root() const { return root_; }  // The parent of the scene's top models.
  const Object& settings() const { return settings_; }
  const Record& header() const { return top_["FBXHeaderExtension"]; }
  std::string_view creator() const { return header()["Creator"].text(); }
  bool is_from_blender() const { return creator().starts_with("Blender"); }
  std::vector<const Object*> all(std::string_view kind) const;

  // Without the escapes of an ASCII file.
  std::string unescaped(std::string_view text) const;
  // The bytes of a file that a record embeds.
  std::string content(const Record& record) const;
  // Of an array in which some floats are only bits. ASCII files write all of them as integers, since version 7.2.
  std::vector<float> packed_floats(const Record& record) const;

 private:
  void read_objects();

  bool is_binary_;
  Record top_;
  Object root_, settings_;
  std::vector<Object> objects_;
};

}  // namespace lodchain::fbx_to_glb
