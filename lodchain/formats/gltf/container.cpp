#include "lodchain/formats/gltf/container.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include <fmt/core.h>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "lodchain/error.hpp"
#include "lodchain/formats/marks.hpp"
#include "lodchain/text.hpp"

namespace lodchain::gltf {

namespace {

namespace iterators = boost::archive::iterators;
using ToBase64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
using FromBase64 = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;

constexpr std::string_view magic = "glTF", json_tag = "JSON", binary_tag{"BIN\0", 4};
constexpr size_t file_header_size = 12, chunk_header_size = 8, json_start = file_header_size + chunk_header_size;

uint32_t word_at(std::string_view bytes, size_t at) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + at, sizeof word);
  return word;
}

std::string word(size_t value) {
  if (value > UINT32_MAX) throw MeshError("a level is over GLB's limit of 4 GiB; split the model");
  return {reinterpret_cast<const char*>(&value), sizeof(uint32_t)};
}

size_t size_of(Pieces pieces) {
  size_t size = 0;
  for (const std::string_view piece : pieces) size += piece.size();
  return size;
}

std::string json_file(Pieces json, Pieces buffer) {
  constexpr std::string_view end = "\"}]}\n";
  std::string file;
  for (const std::string_view piece : json) file += piece;
  file += R"(,"uri":"data:application/octet-stream;base64,)";
  std::string bytes;
  for (const std::string_view piece : buffer) bytes += piece;
  const size_t at = file.size(), letters = (bytes.size() * 4 + 2) / 3;
  file.resize(at + (letters + 3) / 4 * 4, '=');
  std::copy_n(ToBase64(bytes.c_str()), letters, file.data() + at);
  return file += end;
}

}  // namespace

void fail(const std::string& cause) {
  throw MeshError(cause + "; export the model again");
}

Chunks chunks_of(std::string_view bytes) {
  if (!bytes.starts_with(magic)) return {bytes};
  if (bytes.size() < json_start) fail("the file is cut off inside its header");
  if (word_at(bytes, 4) != 2) fail(fmt::format("this is GLB version {}, and only 2 is read", word_at(bytes, 4)));
  const size_t total = word_at(bytes, 8);
  if (total > bytes.size()) fail(fmt::format("the file is cut off: it has {} of its {} bytes", bytes.size(), total));
  Chunks chunks;
  for (size_t at = file_header_size; at + chunk_header_size <= total;) {
    const size_t size = word_at(bytes, at);
    const std::string_view tag = bytes.substr(at + 4, 4);
    at += chunk_header_size;
    if (size > total - at) fail("a chunk runs past the end of the file");
    if (tag == json_tag && chunks.json.empty()) chunks.json = bytes.substr(at, size);
    if (tag == binary_tag && !chunks.binary) chunks.binary = bytes.substr(at, size);
    at += size;
  }
  if (chunks.json.empty()) fail("the file has no JSON chunk");
  return chunks;
}

std::string glb_file(Pieces json, Pieces buffer) {
  const size_t unpadded = size_of(json), json_size = (unpadded + 3) / 4 * 4;
  const size_t total = json_start + json_size + chunk_header_size + size_of(buffer);
  std::string file;
  file.reserve(total);
  file.append(magic).append(word(2)).append(word(total)).append(word(json_size)).append(json_tag);
  for (const std::string_view piece : json) file += piece;
  file.append(json_size - unpadded, ' ').append(word(size_of(buffer))).append(binary_tag);
  for (const std::string_view piece : buffer) file += piece;
  return file;
}

std::string marked_file(Pieces text, Pieces buffer, bool is_binary) {
  const std::string start = fmt::format(R"({}{}")", gltf_mark, blank_checksum);
  const std::string buffers = fmt::format(R"(,"buffers":[{{"byteLength":{})", size_of(buffer));
  std::vector<std::string_view> json{start, buffers};
  json.insert(json.begin() + 1, text.begin(), text.end());
  if (is_binary) json.emplace_back("}]}");
  std::string file = (is_binary ? glb_file : json_file)(json, buffer);
  seal(file);
  return file;
}

std::optional<std::string> data_of(std::string_view uri) {
  if (!uri.starts_with("data:")) return std::nullopt;
  const size_t comma = uri.find(',');
  if (comma == std::string_view::npos) fail("a data URI has no comma");
  const std::string_view text = uri.substr(comma + 1);
  if (!uri.substr(0, comma).ends_with(";base64")) return percent_decoded(text);
  std::string data((text.find_last_not_of('=') + 1) * 3 / 4, '\0');
  try {
    std::copy_n(FromBase64(text.data()), data.size(), data.data());
  } catch (const iterators::dataflow_exception&) {
    fail("a data URI is not valid base 64");
  }
  return data;
}

std::string percent_encoded(std::string_view path) {
  std::string uri;
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = (byte < 128 && std::isalnum(byte)) || std::string_view("/-._~").contains(letter);
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

}  // namespace lodchain::gltf
