#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "runner/os/os.hpp"
#include "tests/support/scratch.hpp"

namespace test {

using Words = std::vector<std::string>;

struct Result : runner::os::Finished {
  // Both streams.
  std::string text() const { return output + errors; }
};
std::ostream& operator<<(std::ostream& stream, const Result& result);

// A folder in which programs run as a user whose HOME, XDG folders and Git config are under `home`.
class Folder {
 public:
  Folder(std::filesystem::path path, std::filesystem::path home) : path_(std::move(path)), home_(std::move(home)) {}

  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& home() const { return home_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  // Another folder of the same user.
  Folder folder(std::string_view name) const { return {path_ / name, home_}; }

  void write(std::string_view name, std::string_view bytes) const;
  std::string read(std::string_view name) const;
  bool has(std::string_view name) const;
  void remove(std::string_view name) const;

  // For a test that changes the environment, or runs the program on a thread with a stop token.
  runner::os::Command command(Words arguments) const;
  Result run(Words arguments) const;
  Result try_runner(Words arguments) const;
  Result try_git(Words arguments) const;
  // These two throw unless the program succeeds. `git` drops the output's final line end.
  std::string runner(Words arguments) const;
  std::string git(Words arguments) const;

  // With plain Git. `commit` takes every change and returns the commit's id.
  std::string commit(const std::string& message = "a save") const;
  void push() const;
  void pull() const;
  std::string commit_and_push(const std::string& message = "a save") const;

  // What a commit holds; on the hub, HEAD is the tip of `main`.
  std::string tip(const std::string& revision = "HEAD") const;
  std::string saved(std::string_view name, const std::string& revision = "HEAD") const;
  Words saved_files(const std::string& revision = "HEAD") const;

 private:
  std::filesystem::path path_;
  std::filesystem::path home_;
};

// A scratch folder with an empty bare hub, whose default branch is `main`.
class World {
 public:
  World();

  const Folder& hub() const { return hub_; }
  // An empty folder of the user `name`, who has a Git identity and a home of their own.
  Folder user(const std::string& name) const;
  // A clone of the hub, as that user's folder.
  Folder clone(const std::string& name) const;

 private:
  Scratch scratch_;
  Folder hub_;
};

}  // namespace test
