// Whose a file beside a mesh is, from its name and bytes. Needs no mesh reader, so a program can link it alone.
#pragma once
#include <filesystem>
#include <optional>
#include <string_view>

namespace lodchain {

// Whether the name is like hero.lod2.obj.
bool is_level(const std::filesystem::path& file);
size_t level_number(const std::filesystem::path& level);
// Whether it is like hero.lods.png, .json, .mtl or hero.lods.tex0.png, but not a person's hero.lods.psd.
bool is_companion(const std::filesystem::path& file);

// "Characters/hero" for a level or companion of that mesh; absent for any other file.
std::optional<std::filesystem::path> chain_of(const std::filesystem::path& file);

// Whether a level or companion is as runner wrote it, but for line ends. A texture has no mark of its own: it is known
// by `library`, the bytes of the chain's material library.
bool is_generated(std::string_view bytes, std::string_view library = {});
// hero.lods.mtl, for any companion of hero.
std::filesystem::path library_of(const std::filesystem::path& companion);

// Whether it is text that a merge left unresolved.
bool has_conflict_markers(std::string_view bytes);

}  // namespace lodchain
