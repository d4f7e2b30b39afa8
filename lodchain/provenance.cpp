#include "lodchain/provenance.hpp"

#include "lodchain/files.hpp"
#include "lodchain/formats/obj/obj.hpp"
#include "lodchain/formats/roblox/mesh.hpp"
#include "lodchain/loading.hpp"
#include "lodchain/ownership.hpp"
#include "lodchain/show/report.hpp"
#include "lodchain/show/sheet.hpp"

namespace lodchain {

namespace fs = std::filesystem;

namespace {

bool is_plain_file(const fs::path& file) {
  return fs::is_regular_file(fs::symlink_status(file));
}

bool has_format(const fs::path& mesh, std::string_view extension) {
  return format_of(mesh)->extension == extension;
}

// Empty for a file that may be somebody's work.
std::string wreckage_of(std::string_view bytes, std::string_view wanted) {
  if (bytes.find_first_not_of(std::string_view("\0\r\n", 3)) == std::string::npos) return "it is empty";
  if (has_conflict_markers(bytes)) return "it has merge conflict markers";
  if (wanted.starts_with(bytes) && !bytes.ends_with('\n') && wanted[bytes.size()] != '\n') return "it is cut off";
  return {};
}

// Empty for a file that can be read.
std::string damage_of(const fs::path& file, std::string bytes) {
  if (!is_level(file) || format_of(file)->check_level == nullptr || is_lfs_pointer(bytes)) return {};
  try {
    format_of(file)->check_level(std::move(bytes));
  } catch (const MeshError& error) {
    const std::string_view cause = error.what();
    return std::string(cause.substr(0, cause.find("; ")));
  }
  return {};
}

}  // namespace

Finding Provenance::of(const fs::path& file, std::string_view wanted) {
  const fs::file_status status = fs::symlink_status(file);
  const bool is_vouched_for = generated_.contains(file);
  if (!fs::exists(status)) return {is_vouched_for ? Owner::program : Owner::absent};
  if (!fs::is_regular_file(status)) return {force_ && fs::is_symlink(status) ? Owner::program : Owner::person};
  std::string bytes = read_bytes(file);
  if (!wanted.empty() && bytes == wanted) return {Owner::same};

  if (force_ || is_vouched_for || (is_level(file) ? is_our_level(file, bytes) : is_our_companion(file, bytes))) {
    return {Owner::program};
  }
  if (std::string wreckage = wreckage_of(bytes, wanted); !wreckage.empty())
    return {Owner::program, std::move(wreckage)};
  // Where no level needs the name, nothing is gained by touching the file.
  std::string damage = wanted.empty() ? "" : damage_of(file, std::move(bytes));
  return {damage.empty() ? Owner::person : Owner::unknown, std::move(damage)};
}

bool Provenance::is_our_level(const fs::path& file, const std::string& bytes) {
  if (is_generated(bytes)) return true;
  if (file.extension() == ".mesh") {
    if (!unmarked_meshes_) unmarked_meshes_ = unmarked_meshes();
    return unmarked_meshes_->contains(level_number(file));
  }
  bool is_scripts = false;
  if (has_format(file, ".obj") && has_format(mesh_, ".obj")) {
    // Nothing is known where the source is gone, or either cannot be read.
    failure_of([&] { is_scripts = obj::is_from_script(bytes, [&] { return read_mesh(mesh_); }); });
  }
  return is_scripts;
}

bool Provenance::is_our_companion(const fs::path& file, const std::string& bytes) const {
  if (is_generated(bytes)) return true;
  if (file.extension() == ".mtl") return obj::is_unmarked_library(bytes);
  if (file.extension() == ".json") return is_unmarked_report(bytes);
  if (file.stem().extension() == ".lods") return is_unmarked_sheet(bytes);
  return std::ranges::any_of(companions_, [&](const fs::path& library) {
    return library.extension() == ".mtl" && is_plain_file(library) && is_generated(bytes, read_bytes(library));
  });
}

std::set<size_t> Provenance::unmarked_meshes() const {
  std::map<size_t, std::string> levels;
  for (const fs::path& file : levels_) {
    if (file.extension() == ".mesh" && is_plain_file(file)) levels.emplace(level_number(file), read_bytes(file));
  }
  return roblox::unmarked_chain(levels, lod0_);
}

}  // namespace lodchain
