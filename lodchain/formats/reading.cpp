// Finding the files that a mesh names.
#include <algorithm>
#include <array>

#include "lodchain/files.hpp"
#include "lodchain/formats/format.hpp"
#include "lodchain/listings.hpp"

namespace lodchain {

namespace fs = std::filesystem;

namespace {

// Where a file that `mesh` names is looked for, in order, from the mesh's folder.
std::array<fs::path, 4> side_places(const fs::path& mesh, std::string_view name) {
  std::string portable(name.substr(0, name.find('\0')));
  std::ranges::replace(portable, '\\', '/');
  const fs::path named = portable;
  const fs::path fbx_media = mesh.stem() += ".fbm";
  return {named, named.filename(), "textures" / named.filename(), fbx_media / named.filename()};
}

bool is_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

}  // namespace

bool Reading::look_for(std::string_view name) {
  if (!listings) listings = std::make_shared<Listings>();
  for (const fs::path& place : side_places(file, name)) {
    side_files.push_back(listings->find(file.parent_path(), place));
    if (is_file(side_files.back()) && (!may_open || may_open(side_files.back()))) return true;
  }
  return false;
}

std::optional<SideFile> Reading::open(std::string_view name) {
  if (!look_for(name)) return std::nullopt;
  const fs::path& found = side_files.back();
  try {
    if (fs::file_size(found) > largest_file) throw std::system_error(std::make_error_code(std::errc::file_too_large));
    SideFile side{
        fs::absolute(found).lexically_normal().lexically_relative(fs::absolute(file).lexically_normal().parent_path()),
        read_bytes(found)};
    if (!is_lfs_pointer(side.bytes)) return side;
    lost_files.emplace(name, Loss::lfs_pointer);
  } catch (const std::system_error& failure) {
    lost_files.emplace(name, Loss::unreadable);
    notes.push_back("cannot read " + found.string() + ": " + failure.code().message());
  }
  return std::nullopt;
}

}  // namespace lodchain
