// The bytes around a document: GLB's chunks, URIs, and the mark on our levels.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lodchain::gltf {

// The member of `asset.extras` that holds a level's checksum.
constexpr const char* mark_key = "runnerLod";

// Throws the MeshError for a file that breaks the format.
[[noreturn]] void fail(const std::string& cause);

struct Chunks {
  std::string_view json;
  std::optional<std::string_view> binary;
};

// A file that is not a GLB is all JSON.
Chunks chunks_of(std::string_view bytes);

using Pieces = std::span<const std::string_view>;

// `buffer` is a multiple of 4 bytes long.
std::string glb_file(Pieces json, Pieces buffer);

// A whole level. The pieces of `text` go on from inside `asset.extras`, after the mark, and stop before the document's
// last brace. The pieces of `buffer` are each a multiple of 12 bytes long, which suits both GLB and base 64.
std::string marked_file(Pieces text, Pieces buffer, bool is_binary);

// Nothing for a URI that names a file.
std::optional<std::string> data_of(std::string_view uri);
std::string percent_encoded(std::string_view path);

}  // namespace lodchain::gltf
