#include "actions/message.hpp"

#include "actions/text.hpp"

namespace actions {
namespace {

// Room for all of IFILE_OUTPUT, which a template that repeats a key could otherwise multiply.
constexpr std::size_t most_bytes_to_fill = std::size_t{2} << 20;

}  // namespace

Variables parse_outputs(std::string_view text) {
  Variables values;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view key = trimmed(line.substr(0, equals));
    if (!key.empty()) values[std::string(key)] = trimmed(line.substr(equals + 1));
  }
  return values;
}

std::string fill_message(std::string_view message, const Variables& values, std::size_t count) {
  std::string filled;
  for (auto close = message.find('}'); close != std::string_view::npos && filled.size() < most_bytes_to_fill;
       close = message.find('}')) {
    const std::string_view piece = message.substr(0, close + 1);
    message.remove_prefix(piece.size());
    const std::size_t open = piece.rfind('{');
    const std::string key(open == std::string_view::npos ? "" : piece.substr(open + 1, close - open - 1));
    if (key == "count") {
      filled.append(piece.substr(0, open)).append(std::to_string(count));
    } else if (const auto value = values.find(key); !key.empty() && value != values.end()) {
      filled.append(piece.substr(0, open)).append(one_line(value->second));
    } else {
      filled.append(piece);
    }
  }
  return filled.append(message);
}

}  // namespace actions
