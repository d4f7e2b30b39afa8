#include "lodchain/formats/fbx/fbx.hpp"

#include <csignal>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lodchain/error.hpp"
#include "lodchain/formats/fbx/channel.hpp"
#include "lodchain/formats/gltf/gltf.hpp"

namespace lodchain::fbx {

namespace {

// The program that asks is in bin/, or beside it in lib/runner/.
std::filesystem::path converter_path() {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const auto beside = folder / "fbx-to-glb";
  return std::filesystem::exists(beside) ? beside : folder.parent_path() / "lib/runner/fbx-to-glb";
}

// A run of lib/runner/fbx-to-glb.
class Converter {
 public:
  explicit Converter(bool in_studs) {
    std::string program = converter_path(), option(studs_option);
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const std::array<char*, 3> arguments{program.data(), in_studs ? option.data() : nullptr, nullptr};
    // In a process group of its own, or Ctrl-C would end it first, which reads as a corrupt file. It dies with us.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int failure = posix_spawn(&process_, program.c_str(), &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    socket_ = ends[0];
    if (failure == 0) return;
    close(socket_);
    throw MeshError(
        fmt::format("cannot start {}: {}; install runner again", program, std::generic_category().message(failure)));
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() {
    close(socket_);
    if (process_ != 0) wait();
  }

  void send_file(std::string_view bytes) const { send(socket_, Kind::file, bytes); }

  Message next() {
    if (auto message = receive(socket_)) return std::move(*message);
    shutdown(socket_, SHUT_RDWR);
    const int status = wait();
    if (WIFEXITED(status)) throw MeshError("fbx-to-glb cannot run; install runner again");
    if (WTERMSIG(status) == SIGKILL) throw MeshError("the FBX reader was killed, perhaps for lack of memory");
    throw corrupt(WTERMSIG(status) == SIGXCPU ? "reading it never ends" : "its parts do not fit together");
  }

 private:
  int wait() {
    int status = 0;
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
    process_ = 0;
    return status;
  }

  pid_t process_ = 0;
  int socket_ = -1;
};

// Messages quote the file, which may hold anything.
std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

void note_once(Reading& reading, std::string note) {
  note = one_line(std::move(note));
  if (std::ranges::count(reading.notes, note) == 0) reading.notes.push_back(std::move(note));
}

std::string texture_bytes(const std::string& name, Reading& reading) {
  std::optional<SideFile> file = reading.open(name);
  if (file && !file->bytes.empty()) return std::move(file->bytes);
  reading.lost_files.emplace(name, Loss::missing);
  return {};
}

std::string glb_of(std::string bytes, Reading& reading) {
  Converter converter(reading.for_roblox);
  converter.send_file(std::exchange(bytes, {}));
  for (;;) {
    Message message = converter.next();
    switch (message.kind) {
      case Kind::side_file_wanted:
        converter.send_file(texture_bytes(message.bytes, reading));
        break;
      case Kind::unreadable_texture:
        reading.lost_files.emplace(std::move(message.bytes), Loss::unknown_format);
        break;
      case Kind::note:
        note_once(reading, std::move(message.bytes));
        break;
      case Kind::glb:
        return std::move(message.bytes);
      default:
        throw MeshError(one_line(std::move(message.bytes)));
    }
  }
}

}  // namespace

std::unique_ptr<Source> load(std::string bytes, Reading& reading) {
  return gltf::load(glb_of(std::move(bytes), reading), reading);
}

}  // namespace lodchain::fbx
