#include <algorithm>
#include <optional>
#include <ranges>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "runner/git/lfs_pointer.hpp"
#include "runner/git/repository.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"
#include "runner/trust/trust.hpp"

namespace runner::trust {
namespace {

using os::Tone;

constexpr std::size_t largest_shown = 1 << 20;

// With escapes for control characters, invisible ones, marks of direction and bytes that are not UTF-8.
std::string inert(std::string_view line) {
  const auto is_plain = [](unsigned char byte) { return byte == '\t' || (byte >= ' ' && byte < 0x7f); };
  std::string text;
  for (auto at = line.begin(); at != line.end();) {
    const auto odd = std::find_if_not(at, line.end(), is_plain);
    text.append(at, odd);
    at = std::find_if(odd, line.end(), is_plain);
    const std::string quoted = fmt::format("{:?}", std::string_view(odd, at));
    text += quoted.substr(1, quoted.size() - 2);
  }
  return text;
}

// A file's text, or else why there is none to show.
struct Content {
  std::string text;
  std::string obstacle;
};

Content content_of(const git::Repository& repository, const git::Entry& entry) {
  if (!entry.is_file()) return {};
  if (repository.blob_size(entry.id) > largest_shown) return {.obstacle = "it is over 1 MB"};
  std::string bytes = repository.blob(entry.id);
  if (git::LfsPointer::parse(bytes)) return {.obstacle = "it is in Git LFS"};
  // A shell reads past a few zero bytes, so those must not hide a script.
  constexpr std::ptrdiff_t most_zeros_in_text = 64;
  if (std::ranges::count(bytes, '\0') > most_zeros_in_text) return {.obstacle = "it is binary"};
  return {.text = std::move(bytes)};
}

std::string diff_of(const std::string& before, const std::string& after) {
  std::istringstream lines(git::line_diff(before, after));
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    const Tone tone = line.starts_with('+') ? Tone::good : line.starts_with('-') ? Tone::bad : Tone::plain;
    text += painted(tone, inert(line)) + '\n';
  }
  return text;
}

std::string heading_of(const std::string& path, const git::Entry& before, const git::Entry& after) {
  if (!after.is_file()) return "deleted " + shown(path);
  const char* const kind = after.mode == git::Mode::link         ? " (a link)"
                           : after.mode == git::Mode::executable ? " (executable)"
                                                                 : "";
  return fmt::format("{:8}{}{}", before.is_file() ? "changed" : "added", shown(path), kind);
}

}  // namespace

std::string review_of(const git::Repository& repository, const Scripts& before, const Scripts& after) {
  std::set<std::string> paths;
  for (const Scripts* scripts : {&before, &after}) {
    for (const std::string& path : scripts->files | std::views::keys) paths.insert(path);
  }
  std::string diffs, list;
  for (const std::string& path : paths) {
    if (before.at(path) == after.at(path)) continue;
    const std::string heading = heading_of(path, before.at(path), after.at(path));
    const Content content = content_of(repository, after.at(path));
    if (content.obstacle.empty()) {
      diffs += fmt::format("{}\n{}\n", painted(Tone::strong, heading),
                           diff_of(content_of(repository, before.at(path)).text, content.text));
      list += fmt::format("  {}\n", heading);
    } else {
      list += fmt::format("  {}: {}\n", heading, painted(Tone::warning, "NOT SHOWN, as " + content.obstacle));
    }
  }
  return fmt::format("{}In all:\n{}", diffs, list);
}

std::string saves_between(const git::Repository& repository, const git::Id& base, const git::Id& tip) {
  // Few and short, or they could push the list of files out of sight.
  constexpr int most_saves = 5;
  std::string text;
  int count = 0;
  for (const git::Id& save : repository.commits_between(base, tip)) {
    if (!changes_scripts(repository, save)) continue;
    if (++count > most_saves) return text + "  and earlier ones\n";
    const git::CommitFacts facts = repository.facts(save);
    text += fmt::format("  {:.7} {:.40} <{:.60}>: {:.100}\n", save, inert(facts.author.name), inert(facts.author.email),
                        inert(first_line(facts.message)));
  }
  return text;
}

}  // namespace runner::trust
