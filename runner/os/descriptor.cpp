#include "runner/os/descriptor.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner/os/error.hpp"

namespace runner::os {

void Descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

void throw_errno(std::string_view act) {
  throw Error(fmt::format("cannot {}: {}", act, std::strerror(errno)));
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor memory_file(std::string_view bytes) {
  Descriptor file(memfd_create("runner", MFD_CLOEXEC));
  if (!file || !write_all(file.get(), bytes) || lseek(file.get(), 0, SEEK_SET) != 0) {
    throw_errno("make a file in memory");
  }
  return file;
}

std::expected<std::string, std::errc> try_read_all(int descriptor, std::size_t limit) {
  std::string bytes;
  // A string that grew by doubling would need up to three times a large file's size.
  if (struct stat status{}; fstat(descriptor, &status) == 0)
    bytes.reserve(std::min<std::size_t>(status.st_size, limit));
  std::array<char, 65536> block;
  while (bytes.size() < limit) {
    const auto size = TEMP_FAILURE_RETRY(read(descriptor, block.data(), std::min(block.size(), limit - bytes.size())));
    if (size < 0) return std::unexpected(std::errc{errno});
    if (size == 0) break;
    bytes.append(block.data(), size);
  }
  return bytes;
}

std::string read_all(int descriptor, std::size_t limit) {
  auto bytes = try_read_all(descriptor, limit);
  if (!bytes) throw Error("cannot read: " + std::make_error_code(bytes.error()).message());
  return std::move(*bytes);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto size = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (size < 0) return false;
    bytes.remove_prefix(size);
  }
  return true;
}

}  // namespace runner::os
