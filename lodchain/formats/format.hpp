// What a mesh format must provide. Adding one is a row in format.cpp.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lodchain/model.hpp"

namespace lodchain {

class Halvings;
class Listings;

// A file that belongs to a whole chain. With the suffix "mtl", hero.obj's is hero.lods.mtl.
struct Companion {
  std::string suffix;
  std::string bytes;
};

// How far a writer can follow a remade model. Each includes those before it.
enum class Remaking {
  none,
  shape,        // Other objects and vertices, with the source's own materials and images.
  colour_maps,  // New materials and images too, though Studio imports only their colours.
  all_maps,
};

struct RemadeFiles {
  std::vector<std::string> levels;
  std::vector<Companion> companions;  // In place of `LevelWriter::companions`.
};

class LevelWriter {
 public:
  virtual ~LevelWriter() = default;
  // The bytes of a level, marked as ours. Called from several threads at once. Any of its meshes may be empty.
  virtual std::string encode(const Shape& level) const = 0;
  // The same for a level after lod0, whose embedded maps are smaller.
  virtual std::string encode_later(const Shape& level, size_t /*number*/) const { return encode(level); }
  // Those maps, for a caller that wants them made beforehand.
  virtual std::vector<Halvings*> maps_to_shrink() const { return {}; }
  virtual std::vector<Companion> companions() const { return {}; }

  virtual Remaking remaking() const { return Remaking::none; }
  // A whole chain, from lod0 on, of finished models that were remade from this writer's.
  virtual RemadeFiles encode_remade(std::span<const Model> /*levels*/) const { return {}; }
};

// A loaded file: its model, and whatever else its levels must keep to be a file like it with another shape.
class Source : public LevelWriter {
 public:
  // Scales the model and its levels about the file's origin.
  virtual void scale(double factor);

  Model model;
  bool has_asked_format = false;  // Its own levels are as `Reading::level_extension` asks, and need no converter.
};

struct SideFile {
  std::string file;  // From the mesh's folder, with forward slashes.
  std::string bytes;
};

enum class Loss { missing, lfs_pointer, unreadable, unknown_format };

// What a reader is given, and what it has to tell beside the model.
struct Reading {
  std::filesystem::path file;
  std::vector<std::filesystem::path> side_files;
  std::vector<std::string> notes;
  std::string note_of_losses, note_of_joining;  // Those of `notes` that a repair can make untrue.
  std::map<std::string, Loss> lost_files;       // Textures and material libraries that the levels cannot show.
  std::string level_extension;                  // Empty: the source format's own choice.
  std::function<bool(const std::filesystem::path&)> may_open;  // If set, the side files that it refuses are missing.
  std::shared_ptr<Listings> listings;                          // Readings that share these read each folder once.
  // As in Studio, a file keeps its own unit and is not put in metres, and its points and lines are left out.
  bool for_roblox = false;
  // If set, whether a person's file has the name of this companion, so that levels must use another.
  std::function<bool(const Companion&)> is_taken;
  // If set, whether a run would save the companion with this suffix.
  std::function<bool(std::string_view suffix)> may_save;

  // Whether a file that the mesh names is there. Either way it is recorded as an input. Since files name the
  // folders of the computer that they came from, it is also found by its bare name near the mesh, and in any case.
  bool look_for(std::string_view name);
  // The same, with its bytes. Absent, and counted as lost, for a file that cannot be read or is a Git LFS pointer.
  std::optional<SideFile> open(std::string_view name);
};

struct Format {
  std::string_view extension;  // In lower case, with its dot.
  std::string_view level_extension;
  // Throws MeshError.
  std::unique_ptr<Source> (*load)(std::string bytes, Reading& reading);
  // Throws MeshError for a level that is damaged, which is not one that is sound but beyond `load`. Null where no level
  // has the format.
  void (*check_level)(std::string bytes);
  // Writes in this format the levels of a model that came in another, and that outlives the writer. `reading` is the
  // one that loaded it, and takes notes of what the format cannot hold. Null where `--format` cannot name the format.
  std::unique_ptr<LevelWriter> (*writer_for)(const Model& model, Reading& reading);
  // Has no instances or transforms, so `writer_for` needs a model that was flattened before it is cut.
  bool is_flat = false;
};

// By extension, in any letter case. Null for a file that is not a mesh.
const Format* format_of(const std::filesystem::path& file);

}  // namespace lodchain
