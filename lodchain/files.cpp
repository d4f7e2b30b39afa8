#include "lodchain/files.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace lodchain {

namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

void require(bool done) {
  if (!done) throw std::system_error(errno, std::generic_category());
}

}  // namespace

std::string read_bytes(const std::filesystem::path& file) {
  const size_t size = std::filesystem::file_size(file);  // Also refuses a pipe, which could block for ever.
  const File stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  require(stream != nullptr);
  std::string bytes;
  bytes.reserve(size + 2);  // A parser may append an end mark without a copy.
  bytes.resize_and_overwrite(size, [&](char* data, size_t) { return std::fread(data, 1, size, stream.get()); });
  require(std::ferror(stream.get()) == 0);
  return bytes;
}

void write_new_file(const std::filesystem::path& file, std::string_view bytes) {
  File stream(std::fopen(file.c_str(), "wbxe"), std::fclose);
  require(stream != nullptr);
  std::setvbuf(stream.get(), nullptr, _IONBF, 0);
  require(std::fwrite(bytes.data(), 1, bytes.size(), stream.get()) == bytes.size());
  require(std::fclose(stream.release()) == 0);
}

}  // namespace lodchain
