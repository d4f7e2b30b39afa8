#include "actions/glob.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include <fmt/core.h>

#include "actions/pattern.hpp"
#include "actions/text.hpp"

namespace actions {

struct GlobList::Compiled {
  struct Rule {
    Pattern pattern;
    bool excludes;
  };
  std::vector<Rule> rules;
  std::size_t letters = 0;

  void add(std::string_view written) {
    if (written.size() > max_pattern_bytes) {
      throw std::invalid_argument(fmt::format("it is longer than {} bytes", max_pattern_bytes));
    }
    const bool excludes = written.starts_with('!');
    std::u32string text = decode(written.substr(excludes ? 1 : 0));
    std::ranges::replace(text, U'\\', U'/');
    for (const auto& alternative : expand_braces(text)) {
      rules.push_back({Pattern(alternative), excludes});
      letters += alternative.size();
    }
    if (rules.size() > max_patterns) {
      throw std::invalid_argument(fmt::format("the list has over {} patterns, with braces expanded", max_patterns));
    }
  }
};

GlobList::GlobList(std::vector<std::string> patterns) : patterns_(std::move(patterns)) {
  auto compiled = std::make_shared<Compiled>();
  for (const std::string& pattern : patterns_) compiled->add(pattern);
  compiled_ = std::move(compiled);
}

bool GlobList::matches(std::string_view path) const {
  if (!compiled_) return false;
  const std::u32string letters = folded(path);
  const auto names = split<char32_t>(letters, '/');
  for (const auto& [pattern, excludes] : compiled_->rules | std::views::reverse) {
    if (pattern.matches(names)) return !excludes;
  }
  return false;
}

bool GlobList::may_match_below(std::string_view folder) const {
  if (!compiled_) return false;
  const std::u32string letters = folded(folder);
  auto names = split<char32_t>(letters, '/');
  std::erase(names, U"");
  for (const auto& [pattern, excludes] : compiled_->rules | std::views::reverse) {
    if (excludes ? pattern.matches_all_below(names) : pattern.may_match_below(names)) return !excludes;
  }
  return false;
}

bool GlobList::may_overlap(const GlobList& other) const {
  if (!compiled_ || !other.compiled_) return false;
  for (const auto& [mine, excludes] : compiled_->rules) {
    const auto meets_it = [&](const Compiled::Rule& rule) { return !rule.excludes && rule.pattern.may_overlap(mine); };
    if (!excludes && std::ranges::any_of(other.compiled_->rules, meets_it)) return true;
  }
  return false;
}

GlobList::Expansion GlobList::expansion() const {
  return compiled_ ? Expansion{compiled_->rules.size(), compiled_->letters} : Expansion();
}

std::vector<std::string> GlobList::examples() const {
  std::vector<std::string> paths;
  if (!compiled_) return paths;
  // Each example is matched against whole lists, so a long list is only sampled.
  constexpr std::size_t most_samples = 64;
  std::vector<const Pattern*> including;
  for (const auto& [pattern, excludes] : compiled_->rules) {
    if (!excludes) including.push_back(&pattern);
  }
  for (std::size_t at = 0; at < including.size(); at += 1 + including.size() / most_samples) {
    for (const auto* folders : {U"", U"folder/"}) {
      std::string path = including[at]->example(folders);
      if (matches(path)) paths.push_back(std::move(path));
    }
  }
  return paths;
}

}  // namespace actions
