#include "tests/support/world.hpp"

#include <sstream>
#include <stdexcept>

#include <unistd.h>

#include "runner/os/os.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
namespace os = runner::os;

Words with_program(const char* program, Words arguments) {
  arguments.insert(arguments.begin(), program);
  return arguments;
}

std::string output_of(const Result& result) {
  if (!result.ok()) throw std::runtime_error("exit status " + std::to_string(result.status) + "\n" + result.text());
  return result.output;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Result& result) {
  return stream << "exit status " << result.status << "\n" << result.text();
}

void Folder::write(std::string_view name, std::string_view bytes) const {
  os::write_file(path_ / name, bytes);
}

std::string Folder::read(std::string_view name) const {
  return os::read_file(path_ / name);
}

bool Folder::has(std::string_view name) const {
  return fs::exists(fs::symlink_status(path_ / name));
}

void Folder::remove(std::string_view name) const {
  fs::remove_all(path_ / name);
}

os::Command Folder::command(Words arguments) const {
  os::Command command{.arguments = std::move(arguments), .folder = path_, .time_limit = std::chrono::seconds(100)};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (variable.starts_with("GIT_") || variable.starts_with("XDG_") || variable.starts_with("EMAIL=")) {
      command.environment[variable.substr(0, variable.find('='))] = std::nullopt;
    }
  }
  command.environment["HOME"] = home_.string();
  command.environment["GIT_CONFIG_NOSYSTEM"] = "1";
  command.environment["GIT_CEILING_DIRECTORIES"] = home_.parent_path().string();
  return command;
}

Result Folder::run(Words arguments) const {
  return {os::run(command(std::move(arguments)))};
}

Result Folder::try_runner(Words arguments) const {
  return run(with_program(RUNNER_PROGRAM, std::move(arguments)));
}

Result Folder::try_git(Words arguments) const {
  return run(with_program("git", std::move(arguments)));
}

std::string Folder::runner(Words arguments) const {
  return output_of(try_runner(std::move(arguments)));
}

std::string Folder::git(Words arguments) const {
  std::string output = output_of(try_git(std::move(arguments)));
  if (output.ends_with('\n')) output.pop_back();
  return output;
}

std::string Folder::commit(const std::string& message) const {
  git({"add", "--all"});
  git({"commit", "--quiet", "--allow-empty", "--message", message});
  return tip();
}

void Folder::push() const {
  git({"push", "--quiet", "--set-upstream", "origin", "HEAD"});
}

void Folder::pull() const {
  git({"pull", "--quiet", "--no-rebase", "--no-edit"});
}

std::string Folder::commit_and_push(const std::string& message) const {
  std::string id = commit(message);
  push();
  return id;
}

std::string Folder::tip(const std::string& revision) const {
  return git({"rev-parse", "--verify", revision});
}

std::string Folder::saved(std::string_view name, const std::string& revision) const {
  return output_of(try_git({"cat-file", "blob", revision + ":" + std::string(name)}));
}

Words Folder::saved_files(const std::string& revision) const {
  std::istringstream listing(git({"ls-tree", "-r", "-z", "--name-only", revision}));
  Words names;
  for (std::string name; std::getline(listing, name, '\0');) names.push_back(name);
  return names;
}

World::World() : hub_(user("hub.git")) {
  hub_.git({"init", "--quiet", "--bare", "--template="});
}

Folder World::user(const std::string& name) const {
  Folder folder(scratch_ / name, scratch_ / (name + "-home"));
  fs::create_directories(folder.path());
  os::write_file(folder.home() / ".gitconfig", "[user]\nname = " + name + "\nemail = " + name +
                                                   "@example.com\n[init]\ndefaultBranch = main\n"
                                                   "[maintenance]\nauto = false\n");
  return folder;
}

Folder World::clone(const std::string& name) const {
  Folder folder = user(name);
  folder.git({"clone", "--quiet", hub_.path(), "."});
  return folder;
}

}  // namespace test
