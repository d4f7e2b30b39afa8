#include "lodchain/loading.hpp"

#include "lodchain/files.hpp"
#include "lodchain/formats/flatten.hpp"
#include "lodchain/formats/scaling.hpp"
#include "lodchain/level_files.hpp"
#include "lodchain/limits.hpp"
#include "lodchain/profile.hpp"
#include "lodchain/scenes.hpp"
#include "lodchain/uncut_parts.hpp"

namespace lodchain {

namespace fs = std::filesystem;

std::string read_mesh(const fs::path& file) {
  const PhaseTimer timer(Phase::read);
  if (fs::file_size(file) > largest_file) throw MeshError("the file is over the limit of 2 GiB; split the model");
  std::string bytes = read_bytes(file);
  if (bytes.empty()) throw MeshError("the file is empty; export the mesh again");
  if (is_lfs_pointer(bytes)) {
    throw MeshError("this is a Git LFS pointer, not a mesh; fetch the file with `git lfs pull`", 1);
  }
  return bytes;
}

LoadedMesh::LoadedMesh(Reading& reading, const Settings& settings) {
  const fs::path& mesh = reading.file;
  reading.level_extension = settings.format;
  reading.for_roblox = settings.preset != Preset::none || settings.format == ".mesh";
  source_ = format_of(mesh)->load(read_mesh(mesh), reading);
  Model& model = source_->model;
  check_triangle_count(count_triangles(model.shape));
  check_instances(model);
  mark_uncut_parts(model, settings);
  note_idle_keep(model, settings, reading.notes);
  if (std::string note = scale_to_size(*source_, settings.size, settings.preset); !note.empty())
    reading.notes.push_back(std::move(note));

  const Format& format = level_format(mesh, settings);
  note_unshown_objects(model, !format.is_flat, reading.notes);
  if (format.extension != ".mesh") note_helpers(model, reading.notes);
  if (source_->has_asked_format || format.extension == format_of(mesh)->level_extension) return;
  if (format.is_flat) model = flattened(std::move(model));
  converter_ = format.writer_for(model, reading);
}

std::optional<MeshError> failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const MeshError& error) {
    return error;
  } catch (const std::system_error& failure) {
    return MeshError("cannot read it: " + failure.code().message());
  } catch (const std::bad_alloc&) {
    return MeshError("not enough memory to cut it");
  }
  return std::nullopt;
}

}  // namespace lodchain
