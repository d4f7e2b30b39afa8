// A chain's own material library, and the images that it names.
#pragma once

#include <map>
#include <set>

#include "lodchain/formats/format.hpp"

namespace lodchain::obj {

// Gives names that fit a line, and no two alike.
class Namer {
 public:
  // Without `keeps_blanks`, every reader takes each as one word.
  explicit Namer(std::string_view fallback, bool keeps_blanks = false)
      : fallback_(fallback), keeps_blanks_(keeps_blanks) {}

  std::string operator()(std::string name);

 private:
  std::string_view fallback_;
  bool keeps_blanks_;
  std::set<std::string> taken_;
  std::map<std::string, size_t> repeats_;
};

// Whether the levels of `reading.file` can have a library and images of their own.
bool may_write_library(const Reading& reading);

class LibraryWriter {
 public:
  // Without `has_lighting`, a material has only its colour and alpha. Throws MeshError.
  LibraryWriter(Reading& reading, bool has_lighting);

  // Gives each of `materials`, whose images are those of `model`, the name of its entry. Faces must have the UVs of
  // `image_uvs`. One that an earlier call has added keeps that name.
  void add(const Model& model, std::vector<Material>& materials);
  // The library's file name.
  std::string finish();

  std::vector<Companion> companions;

 private:
  std::string colour_lines(const Model& model, const Material& material);
  std::string lighting_lines(const Model& model, const Material& material);
  std::string scalar_lines(const Model& model, const Material& material, bool is_roughness);
  // An image of the present model, or one that `make` gives from it. Empty where a library cannot name it.
  std::string file_for(const Model& model, const Texture& texture, const std::string& recipe = "",
                       const std::function<std::optional<std::string>(std::string_view bytes)>& make = nullptr);
  std::string add_image(std::string bytes);
  std::string add_companion(std::string bytes, const std::function<std::string()>& next_suffix);

  Reading& reading_;
  bool has_lighting_;
  std::string prefix_, entries_;
  Namer namer_{"Material"};
  std::map<std::pair<std::string, std::string>, std::string> names_;  // By a material's name and lines.
  std::map<std::pair<uint32_t, std::string>, std::string> files_;     // By image and recipe.
  size_t textures_ = 0;
};

}  // namespace lodchain::obj
