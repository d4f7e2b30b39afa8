#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace test {

// A temporary folder that goes with its owner.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// A file of the reference material beside the checkout, where that is present.
std::optional<std::filesystem::path> reference_file(std::string_view name);

}  // namespace test
