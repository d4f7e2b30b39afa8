// A parsed file, with checked access to its lists and the data behind them.
#pragma once

#include <deque>
#include <map>

#include "lodchain/formats/format.hpp"
#include "lodchain/formats/gltf/container.hpp"
#include "lodchain/formats/gltf/json.hpp"
#include "lodchain/formats/gltf/stream.hpp"

namespace lodchain::gltf {

inline constexpr std::array meshopt_extensions{"EXT_meshopt_compression", "KHR_meshopt_compression"};
constexpr const char* draco_extension = "KHR_draco_mesh_compression";

Layout layout_of(const Json& accessor);

// The bytes of an accessor's elements.
struct Elements {
  std::string_view bytes;
  size_t stride = 0;
};

class Document {
 public:
  Document(std::string bytes, Reading& reading);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  Json json;

  // Checks an index into one of the top-level lists.
  size_t index(std::string_view name, const Json& reference) const;
  const Json& item(std::string_view name, const Json& reference) const;

  // Decompressed.
  std::string_view view(const Json& reference);
  std::string_view elements_of(const Json& accessor);
  // Values may be infinite or NaN.
  Stream read(const Json& reference);
  std::vector<uint32_t> read_indices(const Json& reference);
  // Gives an accessor other floats, in a view of their own. References into `json`'s buffer views become invalid.
  void replace(size_t accessor, std::span<const float> values);
  // To be called before an allocation that the file asks for. Fails if they add up to more than the file can hold.
  void claim(size_t bytes);

 private:
  std::string_view buffer(const Json& reference);
  std::string_view range_of(const Json& view);
  std::string_view decompress(const Json& compressed);
  Elements elements_at(const Json& place, size_t count, size_t size);
  template <typename T>
  std::vector<T> values_of(const Json& accessor, const Layout& layout);

  Reading& reading_;
  std::string bytes_;
  Chunks chunks_;
  std::deque<std::string> owned_;
  std::map<size_t, std::string_view> buffers_, decompressed_;
  size_t stored_ = 0, claimed_ = 0;
};

}  // namespace lodchain::gltf
