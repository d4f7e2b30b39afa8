// Scores any program's levels by `surface`, at rest. Usage: bench-surface SOURCE LEVEL...
// Prints "TRIANGLES SURFACE" for each level. A mesh counts each time it is drawn, as some programs merge instances.
#include <fmt/core.h>

#include "lodchain/files.hpp"
#include "lodchain/formats/format.hpp"
#include "lodchain/measure/measure.hpp"

namespace {

using namespace lodchain;

Model model_at_rest(const std::filesystem::path& file) {
  const Format* format = format_of(file);
  if (format == nullptr) throw std::runtime_error(file.string() + " is not a mesh");
  Reading reading{file};
  Model model = std::move(format->load(read_bytes(file), reading)->model);
  model.poses.clear();
  return model;
}

size_t triangles_drawn(const Model& model) {
  size_t count = 0;
  for (size_t part = 0; part < model.shape.size(); ++part) {
    count += model.shape[part].triangles() * model.instances_of(part).size();
  }
  return count;
}

// The level's parts need not match the source's, so both go into one model, and each is drawn with the other's parts
// empty. In the source those keep one triangle without area, which tells the renderer what attributes they have.
double surface_of(Model both, Model level) {
  const auto shift = [](uint32_t& index, size_t by) { index += index == no_index ? 0 : by; };
  Shape shape(both.shape.size());
  for (size_t i = 0; i < level.parts.size(); ++i) {
    shift(level.parts[i].object, both.objects.size());
    shift(level.parts[i].material, both.materials.size());
    shape.push_back(level.shape[i]);
    Mesh& stand_in = both.shape.emplace_back(level.shape[i]);
    stand_in.indices = {0, 0, 0};
  }
  for (Material& material : level.materials) shift(material.texture.image, both.images.size());
  std::ranges::move(level.parts, std::back_inserter(both.parts));
  std::ranges::move(level.objects, std::back_inserter(both.objects));
  std::ranges::move(level.materials, std::back_inserter(both.materials));
  std::ranges::move(level.images, std::back_inserter(both.images));
  return Reference(both).measure(shape).surface;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw std::runtime_error("usage: bench-surface SOURCE LEVEL...");
    const Model source = model_at_rest(argv[1]);
    for (const char* file : std::span(argv + 2, argv + argc)) {
      const Model level = model_at_rest(file);
      fmt::print("{} {}\n", triangles_drawn(level), surface_of(source, level));
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
