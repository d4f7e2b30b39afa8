#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runner::project {

// A clone's Git settings at one moment. Keys are spelt as Git lists them: in lower case, but for a middle part.
class Config {
 public:
  struct Entry {
    std::string scope;
    std::string key;
    std::string value;
  };

  // From `git config --null --list --show-scope`.
  explicit Config(const std::string& listing);

  const std::vector<Entry>& entries() const { return entries_; }
  // The last value, which is the one that counts.
  std::optional<std::string> get(std::string_view key) const;
  // Each once.
  std::vector<std::string> remotes() const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace runner::project
