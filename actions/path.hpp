#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace actions {

// A file or folder of a project, from its root, as Git names it: UTF-8 with `/`, on every system. The root is empty.
class ProjectPath {
 public:
  ProjectPath() = default;
  ProjectPath(const char* text) : text_(text) {}
  explicit ProjectPath(std::string text) : text_(std::move(text)) {}
  explicit ProjectPath(std::string_view text) : text_(text) {}
  // Of a path on this system that is relative to the root.
  static ProjectPath of(const std::filesystem::path& relative) {
    const std::u8string text = relative.generic_u8string();
    return ProjectPath(std::string(text.begin(), text.end()));
  }

  const std::string& str() const { return text_; }
  operator std::string_view() const { return text_; }
  std::filesystem::path on_disk() const { return std::u8string(text_.begin(), text_.end()); }
  bool empty() const { return text_.empty(); }

  std::string name() const { return text_.substr(text_.rfind('/') + 1); }
  ProjectPath folder() const { return ProjectPath(text_.substr(0, text_.contains('/') ? text_.rfind('/') : 0)); }
  // Whether it is `place`, or lies in it.
  bool is_within(std::string_view place) const {
    return place.empty() || (text_.starts_with(place) && (text_.size() == place.size() || text_[place.size()] == '/'));
  }
  // False for one that is empty, or could lead out of the project or into Git's own folder.
  bool is_safe() const;

  ProjectPath operator/(std::string_view name) const {
    return ProjectPath(fmt::format("{}{}{}", text_, empty() ? "" : "/", name));
  }
  friend std::filesystem::path operator/(const std::filesystem::path& root,
                                         const std::same_as<ProjectPath> auto& path) {
    return root / path.on_disk();
  }
  bool operator==(const ProjectPath&) const = default;
  auto operator<=>(const ProjectPath&) const = default;

 private:
  std::string text_;
};

}  // namespace actions

template <>
struct fmt::formatter<actions::ProjectPath> : fmt::formatter<std::string_view> {};
