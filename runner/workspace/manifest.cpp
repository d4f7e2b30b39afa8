// A Given as bytes, for this computer alone.
#include <cstring>

#include "runner/os/hash.hpp"
#include "runner/workspace/given.hpp"

namespace runner::workspace {
namespace {

// Follows the checksum. Any other is a layout that this build does not know.
constexpr std::string_view manifest_layout = "workspace 1";

struct Writer {
  std::string bytes;

  void put(const auto& value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof(value)); }
  void put_text(std::string_view text) {
    put(text.size());
    bytes += text;
  }
};

struct Reader {
  std::string_view rest;

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }
  template <typename T>
  T get() {
    T value{};
    take(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }
  std::string get_text() { return std::string(take(get<std::size_t>())); }
};

}  // namespace

std::string manifest_of(const Given& given) {
  Writer body;
  body.put_text(manifest_layout);
  body.put(given.time);
  body.put_text(given.folder_traits);
  for (const auto& [path, file] : given.files) {
    body.put_text(path);
    body.put(file.status);
    body.put(file.hash);
    body.put_text(file.version);
  }
  Writer whole;
  whole.put(os::stable_hash(body.bytes));
  return whole.bytes + body.bytes;
}

std::optional<Given> read_manifest(std::string_view bytes) {
  Reader reader{bytes};
  const auto checksum = reader.get<std::uint64_t>();
  if (checksum != os::stable_hash(reader.rest) || reader.get_text() != manifest_layout) return std::nullopt;
  Given given{.time = reader.get<timespec>(), .folder_traits = reader.get_text()};
  while (!reader.rest.empty()) {
    const std::string path = reader.get_text();
    for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      given.folders.insert(path.substr(0, slash));
    }
    given.files.emplace_hint(given.files.end(), path,
                             Given::File{reader.get<struct stat>(), reader.get<std::size_t>(), reader.get_text()});
  }
  return given;
}

}  // namespace runner::workspace
