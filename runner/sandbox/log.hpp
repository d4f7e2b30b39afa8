#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runner/sandbox/sandbox.hpp"
#include "runner/secrets/mask.hpp"

namespace runner::sandbox {

// Masked, valid UTF-8, and without the codes that steer a terminal.
std::string log_text(std::string_view text);

// Turns the steps' raw output into printable whole lines. Past a size limit, it keeps the end for `finish`.
class LogFilter {
 public:
  static constexpr std::size_t head_bytes = 768 << 10;
  static constexpr std::size_t tail_bytes = 256 << 10;

  explicit LogFilter(Log log, secrets::Mask mask = {}) : log_(std::move(log)), mask_(std::move(mask)) {}

  void write(std::string_view bytes);
  void finish();

 private:
  void write_concealed(std::string_view bytes);
  void pass_on(std::size_t size);
  void drop(std::size_t size);

  Log log_;
  secrets::Mask mask_;
  std::string unsettled_;  // May be the start of a secret.
  std::string pending_;
  std::size_t passed_ = 0;
  std::size_t dropped_ = 0;
};

}  // namespace runner::sandbox
