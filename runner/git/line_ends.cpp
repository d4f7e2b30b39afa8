#include "runner/git/line_ends.hpp"

namespace runner::git {
namespace {

std::string with_bare_line_feeds(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t at = 0; (at = text.find("\r\n")) != std::string_view::npos; text.remove_prefix(at + 1)) {
    result += text.substr(0, at);
  }
  return result += text;
}

}  // namespace

void settle_line_ends(const Repository& repository, const Id& commit, const std::string& path, std::string& bytes) {
  if (!bytes.contains("\r\n")) return;
  const std::optional<std::string> rule = repository.attribute(commit, path, "text");
  if (rule == "false") return;

  const Entry saved = repository.entry(commit, path);
  const std::string before = saved.is_file() ? repository.blob(saved.id) : "";
  if (before == bytes) return;
  std::string bare = with_bare_line_feeds(bytes);
  const bool is_called_text = rule == "true" || (!rule && repository.attribute(commit, path, "eol"));
  // Git's guess: a NUL or a lone CR means binary, and a file that was saved with CRLF stays so.
  const bool is_text = !bare.contains('\0') && !bare.contains('\r');
  if (is_called_text || (is_text && (before == bare || (rule == "auto" && !before.contains("\r\n"))))) {
    bytes = std::move(bare);
  }
}

}  // namespace runner::git
