#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace actions {

// A list of patterns, in which the last one that matches a path decides and a leading `!` excludes.
// Letter case is ignored, and `\` reads as `/`. Copies are cheap.
class GlobList {
 public:
  // How much the patterns come to, with their braces expanded.
  struct Expansion {
    std::size_t count = 0;
    std::size_t letters = 0;
  };

  GlobList() = default;
  // Throws std::invalid_argument, with the cause, for a malformed pattern.
  explicit GlobList(std::vector<std::string> patterns);

  bool matches(std::string_view path) const;
  // False only when nothing below `folder` can match, so that a walk may skip it.
  bool may_match_below(std::string_view folder) const;
  // False only when no path can match both.
  bool may_overlap(const GlobList& other) const;
  // A few made-up paths that match, for telling whether two lists work together.
  std::vector<std::string> examples() const;
  const std::vector<std::string>& patterns() const { return patterns_; }
  Expansion expansion() const;
  bool operator==(const GlobList& other) const { return patterns_ == other.patterns_; }

 private:
  struct Compiled;
  std::vector<std::string> patterns_;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace actions
