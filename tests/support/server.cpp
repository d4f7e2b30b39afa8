#include "tests/support/server.hpp"

#include <csignal>
#include <stdexcept>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace test {
namespace {

using namespace std::chrono_literals;

// The port of a socket after `bind` or `connect` on loopback; 0 if that fails.
int port_after(int (*call)(int, const sockaddr*, socklen_t), int port) {
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(static_cast<std::uint16_t>(port)), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int handle = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool worked = call(handle, generic, size) == 0 && getsockname(handle, generic, &size) == 0;
  close(handle);
  return worked ? ntohs(address.sin_port) : 0;
}

runner::os::Command detached(runner::os::Command command) {
  command.detached = true;
  command.time_limit = 10min;
  return command;
}

}  // namespace

std::filesystem::path installed_program(std::string_view package, std::string_view program) {
  return std::filesystem::path(SOURCE_FOLDER) / ".deps" / package / "bin" / program;
}

int free_port() {
  return port_after(bind, 0);
}

Server::Server(runner::os::Command command, int port)
    : child_(detached(std::move(command))),
      finished_(std::async(std::launch::async, [this] { return child_.wait(); })) {
  while (port_after(connect, port) == 0) {
    if (finished_.wait_for(20ms) != std::future_status::ready) continue;
    const runner::os::Finished ended = finished_.get();
    throw std::runtime_error("the server ended\n" + ended.output + ended.errors);
  }
}

Server::~Server() {
  if (finished_.wait_for(0s) != std::future_status::ready) kill(-child_.id(), SIGKILL);
}

}  // namespace test
