#pragma once

#include <stdexcept>
#include <string>

namespace lodchain {

// Why one mesh gets no chain, in one line that ends with what to try. Whoever catches it knows the file.
class MeshError : public std::runtime_error {
 public:
  explicit MeshError(const std::string& cause, size_t line = 0) : std::runtime_error(cause), line_(line) {}
  // Counts from 1; 0 where no line is at fault.
  size_t line() const { return line_; }

 private:
  size_t line_;
};

}  // namespace lodchain
