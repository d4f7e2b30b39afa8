#include "runner/machine/mentions.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "lodchain/text.hpp"
#include "runner/os/text.hpp"

namespace runner::machine {
namespace {

constexpr std::array naming_files{".obj", ".mtl", ".gltf", ".glb", ".fbx"};
constexpr std::array side_files{".mtl", ".bin", ".png",  ".jpg", ".jpeg", ".tga",  ".bmp", ".gif",
                                ".psd", ".tif", ".tiff", ".dds", ".webp", ".ktx2", ".exr", ".hdr"};
constexpr std::size_t longest_extension = 5;
constexpr std::size_t longest_name = 400;
constexpr int most_mentions = 4096;

bool is_among(const auto& extensions, const std::string& extension) {
  return std::ranges::any_of(extensions, [&](const char* known) { return os::same_but_for_case(known, extension); });
}

// Of a side file's extension at the start of `text`, or 0.
std::size_t extension_size(std::string_view text) {
  if (text.size() < 2 || text[1] < 'A') return 0;
  text = text.substr(0, longest_extension + 1);
  const std::string extension(text.begin(), std::find_if_not(text.begin() + 1, text.end(), [](unsigned char byte) {
                                return std::isalnum(byte) != 0;
                              }));
  return is_among(side_files, extension) ? extension.size() : 0;
}

// A name can hold blanks, and can follow a keyword and options, so each blank may be where it begins.
void add_names_ending(std::string_view text, std::set<std::string>& names) {
  const auto is_border = [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == '"'; };
  text.remove_prefix(text.size() - std::min(text.size(), longest_name));
  text = {std::find_if(text.rbegin(), text.rend(), is_border).base(), text.end()};
  for (;;) {
    names.emplace(text);
    names.insert(lodchain::percent_decoded(text));  // glTF names files by URI.
    const auto blank = text.find_first_of(" \t");
    if (blank == std::string_view::npos) return;
    text.remove_prefix(blank + 1);
  }
}

}  // namespace

std::set<std::string> names_mentioned(const std::string& path, std::string_view bytes) {
  std::set<std::string> names;
  if (!is_among(naming_files, std::filesystem::path(path).extension())) return names;
  int mentions = 0;
  for (auto dot = bytes.find('.'); dot != std::string_view::npos && mentions < most_mentions;
       dot = bytes.find('.', dot + 1)) {
    const std::size_t size = extension_size(bytes.substr(dot));
    if (size == 0) continue;
    add_names_ending(bytes.substr(0, dot + size), names);
    ++mentions;
  }
  return names;
}

}  // namespace runner::machine
