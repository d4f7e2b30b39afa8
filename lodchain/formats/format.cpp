#include "lodchain/formats/format.hpp"

#include <algorithm>
#include <array>

#include <strings.h>

#include "lodchain/files.hpp"
#include "lodchain/formats/obj.hpp"

namespace lodchain {

namespace {

constexpr std::array formats{
    Format{".obj", ".obj", obj::load, obj::is_generated},
};

}  // namespace

bool Reading::look_for(std::string_view name) {
  std::string portable(name);
  std::ranges::replace(portable, '\\', '/');
  side_files.push_back((file.parent_path() / portable).lexically_normal());
  std::error_code absent;
  return std::filesystem::is_regular_file(side_files.back(), absent);
}

std::optional<SideFile> Reading::open(std::string_view name) {
  if (!look_for(name)) return std::nullopt;
  const std::filesystem::path& found = side_files.back();
  return SideFile{found.lexically_relative((file.parent_path() / ".").lexically_normal()), read_bytes(found)};
}

const Format* format_of(const std::filesystem::path& file) {
  const std::string extension = file.extension();
  const auto found = std::ranges::find_if(formats, [&](const Format& format) {
    return extension.size() == format.extension.size() &&
           strncasecmp(extension.data(), format.extension.data(), extension.size()) == 0;
  });
  return found == formats.end() ? nullptr : &*found;
}

}  // namespace lodchain
