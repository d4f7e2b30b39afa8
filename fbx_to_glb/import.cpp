#include "fbx_to_glb/import.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <set>

#include <assimp/config.h>
#include <fmt/core.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>

#include "fbx_to_glb/caller.hpp"
#include "lodchain/text.hpp"

namespace fbx_to_glb {

namespace {

using namespace std::literals;

constexpr size_t binary_version_at = 23;
constexpr uint32_t oldest_version = 7100;
constexpr size_t tag_size = "Model::"sv.size();

template <typename Visit>
void for_each_match(std::string& bytes, std::string_view pattern, const Visit& visit) {
  const char* end = bytes.data() + bytes.size();
  for (char* at = bytes.data(); (at = static_cast<char*>(memmem(at, end - at, pattern.data(), pattern.size())));) {
    visit(static_cast<size_t>(at - bytes.data()));
    at += pattern.size();
  }
}

void check_version(std::string_view bytes, bool is_binary) {
  uint32_t version = 0;
  if (is_binary) {
    if (bytes.size() < binary_version_at + sizeof version) throw corrupt("it ends in its header");
    std::memcpy(&version, &bytes[binary_version_at], sizeof version);
  } else {
    const size_t digits = bytes.find_first_of("0123456789", bytes.find("FBXVersion:"));
    if (digits == std::string_view::npos) throw corrupt("it has no FBX header");
    std::from_chars(&bytes[digits], bytes.data() + bytes.size(), version);
  }
  if (version >= oldest_version) return;
  throw MeshError(fmt::format("FBX {}.{} is too old to read; export it as FBX 2011 (7.1) or later, or as glTF",
                              version / 1000, version % 1000 / 100));
}

// Assimp takes the end of a text file for the end of every open block.
void check_blocks_close(std::string_view text) {
  ptrdiff_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    depth += (text[at] == '{') - (text[at] == '}');
    if (text[at] == '"' || text[at] == ';') at = text.find(text[at] == '"' ? '"' : '\n', at + 1);
    if (at == std::string_view::npos) break;
  }
  if (depth > 0) throw corrupt("it ends inside a block");
}

// Assimp ties bones and curves to nodes by name, so a mesh and a bone that are both "Head" would be mixed up, and it
// does not say which nodes are bones. Each name holds its class, "Model", which Assimp strips only if it is that word.
// A tag of the same length in its place moves no offset in the file.
void tag_nodes(std::string& bytes, bool is_binary) {
  uint32_t count = 0;
  for_each_match(bytes, is_binary ? "\0\1Model"sv : "\"Model::"sv, [&](size_t at) {
    const size_t word = at + (is_binary ? 2 : 1);
    // The node's type is the next string.
    const size_t type = is_binary ? word + 10 : bytes.find('"', bytes.find('"', word) + 1) + 1;
    const bool is_bone = type < bytes.size() && bytes.compare(type, 4, "Limb") == 0;
    bytes[word] = is_bone ? '+' : '-';
    for (uint32_t digit = 1, rest = count++; digit < 5; ++digit, rest /= 43) bytes[word + digit] = '0' + rest % 43;
  });
}

// Assimp darkens colours by this factor, which is 0.8 by default in several exporters. Blender shows them without it.
void hide_diffuse_factor(std::string& bytes) {
  for_each_match(bytes, "DiffuseFactor", [&](size_t at) { bytes[at] = 'd'; });
}

// Assimp quotes the bytes that it stumbled on.
std::string printable(std::string message) {
  std::ranges::replace_if(message, [](unsigned char letter) { return letter > '~'; }, '?');
  return message;
}

// Assimp logs an object that it cannot read, and goes on without it.
struct Complaints : Assimp::LogStream {
  std::set<std::string> lines;

  void write(const char* message) override {
    const std::string_view line = message;
    const size_t start = line.find(": ") + 2;
    lines.emplace(line.substr(start, line.find('\n') - start));
  }
};

}  // namespace

bool is_binary_fbx(std::string_view file) {
  return file.starts_with("Kaydara FBX Binary");
}

const aiScene& import_scene(std::string bytes) {
  if (bytes.starts_with(lodchain::utf8_mark)) bytes.erase(0, lodchain::utf8_mark.size());
  const bool is_binary = is_binary_fbx(bytes);
  check_version(bytes, is_binary);
  if (!is_binary) check_blocks_close(bytes);
  tag_nodes(bytes, is_binary);
  hide_diffuse_factor(bytes);

  static Complaints complaints;
  Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)->attachStream(&complaints, Assimp::Logger::Err);
  static Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_CAMERAS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_LIGHTS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES, false);
  const aiScene* scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, "fbx");
  if (!scene) {
    const std::string cause = importer.GetErrorString();
    if (cause.contains("bad_alloc")) throw std::bad_alloc();
    throw corrupt(printable(cause));
  }
  for (const std::string& line : complaints.lines) {
    if (line.contains("FBX-DOM") || line.contains("FBX-Parser")) throw corrupt(printable(line));
    if (line.contains("length of input data")) tell(Kind::note, "a damaged vertex attribute was left out: " + line);
  }
  return *scene;
}

std::string_view without_tag(std::string_view name) {
  const bool is_tagged = name.size() >= tag_size && "+-"sv.contains(name[0]) && name.substr(tag_size - 2, 2) == "::";
  return name.substr(is_tagged ? tag_size : 0);
}

bool is_tagged_as_bone(std::string_view name) {
  return name.starts_with('+');
}

}  // namespace fbx_to_glb
