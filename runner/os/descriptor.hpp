#pragma once

#include <cstddef>
#include <expected>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace runner::os {

// An open file, pipe or socket, closed with its owner.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

// Throws Error with "cannot ACT" and the cause that errno holds.
[[noreturn]] void throw_errno(std::string_view act);

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};
Pipe make_pipe();

// A nameless file that holds `bytes`, open at its start.
Descriptor memory_file(std::string_view bytes);

// Reads to the end, or until `limit` bytes.
std::expected<std::string, std::errc> try_read_all(int descriptor,
                                                   std::size_t limit = std::numeric_limits<std::size_t>::max());
std::string read_all(int descriptor, std::size_t limit = std::numeric_limits<std::size_t>::max());
// False, with the cause in errno, when not all could be written.
bool write_all(int descriptor, std::string_view bytes);

}  // namespace runner::os
