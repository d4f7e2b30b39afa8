#include "runner/sandbox/log.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runner/text.hpp"

namespace runner::sandbox {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t longest_line = 64 << 10;

std::string without_terminal_codes(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (text.substr(at).starts_with("\x1b[")) {
      at = std::min(text.find_first_not_of("0123456789;:?", at + 2), text.size());
    } else if (c == '\r') {
      if (!text.substr(at).starts_with("\r\n")) result += '\n';
    } else if (c == '\n' || c == '\t' || std::iscntrl(static_cast<unsigned char>(c)) == 0) {
      result += c;
    }
  }
  return result;
}

std::string valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

}  // namespace

std::string log_text(std::string_view text) {
  return valid_utf8(masked(without_terminal_codes(text)));
}

// Secrets go first, so that no later cut can leave half of one.
void LogFilter::write(std::string_view bytes) {
  unsettled_ += bytes;
  write_concealed(mask_.take_settled(unsettled_));
}

void LogFilter::write_concealed(std::string_view bytes) {
  pending_ += bytes;
  if (passed_ >= head_bytes) {
    if (pending_.size() > 2 * tail_bytes) drop(pending_.size() - tail_bytes);
    return;
  }
  // Masks and characters must not be cut in two, so the end of a line or at least of a word is waited for.
  const auto settled = bytes.substr(0, bytes.size() - (bytes.ends_with('\r') ? 1 : 0));
  if (const auto end = settled.find_last_of("\n\r"); end != npos) {
    pass_on(pending_.size() - bytes.size() + end + 1);
  } else if (pending_.size() > longest_line) {
    pass_on(std::min(pending_.rfind(' '), pending_.size() - 1) + 1);
  }
}

void LogFilter::finish() {
  write_concealed(mask_.conceal(unsettled_));
  if (pending_.size() > tail_bytes) drop(pending_.size() - tail_bytes);
  if (dropped_ > 0) {
    const auto line_end = pending_.find('\n');
    const auto cut = line_end < longest_line ? line_end : pending_.find(' ');
    if (cut < longest_line) drop(cut + 1);
    log_(fmt::format("\n[{} bytes left out here: a log keeps its first {} KB and its last {} KB]\n", dropped_,
                     head_bytes >> 10, tail_bytes >> 10));
  }
  if (pending_.empty()) return;
  if (!pending_.ends_with('\n')) pending_ += '\n';
  pass_on(pending_.size());
}

void LogFilter::pass_on(std::size_t size) {
  const std::string text = log_text(std::string_view(pending_).substr(0, size));
  pending_.erase(0, size);
  passed_ += std::max(size, text.size());
  log_(text);
}

void LogFilter::drop(std::size_t size) {
  pending_.erase(0, size);
  dropped_ += size;
}

}  // namespace runner::sandbox
