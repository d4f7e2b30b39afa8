#include "lodchain/ownership.hpp"

#include <algorithm>
#include <array>

#include "lodchain/formats/marks.hpp"
#include "lodchain/text.hpp"

namespace lodchain {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view companion_tag = ".lods.";

bool is_numbered(std::string_view word, std::string_view start) {
  return word.size() > start.size() && word.starts_with(start) &&
         word.find_first_not_of("0123456789", start.size()) == std::string_view::npos;
}

bool starts_a_line(std::string_view text, const std::string& start) {
  return text.starts_with(start) || text.contains('\n' + start);
}

}  // namespace

bool is_level(const fs::path& file) {
  constexpr std::array extensions{".obj", ".fbx", ".glb", ".gltf", ".mesh"};
  return is_numbered(lower_case(file.stem().extension().native()), ".lod") &&
         std::ranges::count(extensions, lower_case(file.extension().native())) != 0;
}

size_t level_number(const fs::path& level) {
  return std::strtoul(level.stem().extension().c_str() + std::string_view(".lod").size(), nullptr, 10);
}

bool is_companion(const fs::path& file) {
  constexpr std::array images{".png", ".jpg", ".ktx2", ".webp", ".bmp", ".dds", ".gif", ".tga"};
  const std::string extension = file.extension(), tag = file.stem().extension();
  if (tag == ".lods") return extension == ".png" || extension == ".json" || extension == ".mtl";
  if (file.stem().stem().extension() != ".lods") return false;
  return extension == ".mtl" ? is_numbered(tag, ".")
                             : is_numbered(tag, ".tex") && std::ranges::count(images, extension) != 0;
}

std::optional<fs::path> chain_of(const fs::path& file) {
  if (!is_level(file) && !is_companion(file)) return std::nullopt;
  return (is_level(file) ? fs::path(file) : library_of(file)).replace_extension().replace_extension();
}

bool is_generated(std::string_view bytes, std::string_view library) {
  return mark_in(bytes) == Mark::intact || (!library.empty() && library.contains(texture_mark(bytes)));
}

fs::path library_of(const fs::path& companion) {
  const std::string& path = companion.native();
  return path.substr(0, path.rfind(companion_tag)).append(companion_tag) + "mtl";
}

bool has_conflict_markers(std::string_view bytes) {
  constexpr size_t sniffed_by_git = 8000;
  return !bytes.substr(0, sniffed_by_git).contains('\0') &&
         (starts_a_line(bytes, "<<<<<<<") || starts_a_line(bytes, ">>>>>>>"));
}

}  // namespace lodchain
