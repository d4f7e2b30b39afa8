#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace runner {

// What failed, where and why, with what to try next.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& what, std::string cure = {}) : std::runtime_error(what), cure_(std::move(cure)) {}
  const std::string& cure() const { return cure_; }

 private:
  std::string cure_;
};

// The command line itself is wrong: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace runner
