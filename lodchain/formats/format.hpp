// What a mesh format must provide. Adding one is a row in format.cpp.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lodchain/model.hpp"

namespace lodchain {

// A loaded file: its model, and whatever else its levels must keep.
class Source {
 public:
  virtual ~Source() = default;
  // The bytes of a file like this one with another shape, marked as ours. Called from several threads at once.
  virtual std::string encode(const Shape& level) const = 0;

  Model model;
};

// What a reader is given, and what it has to tell beside the model.
struct Reading {
  std::filesystem::path file;
  std::vector<std::filesystem::path> side_files;
  std::vector<std::string> notes;

  // Whether a file that the mesh names is there. Either way it is recorded as an input.
  bool look_for(std::string_view name);
};

struct Format {
  std::string_view extension;  // In lower case, with its dot.
  std::string_view level_extension;
  // Throws MeshError.
  std::unique_ptr<Source> (*load)(std::string bytes, Reading& reading);
  // Whether a level in this format is a program's untouched output.
  bool (*is_generated)(std::string_view bytes);
};

// By extension, in any letter case. Null for a file that is not a mesh.
const Format* format_of(const std::filesystem::path& file);

}  // namespace lodchain
