#include <bit>
#include <csignal>
#include <ranges>
#include <sstream>
#include <thread>

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <net/route.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fmt/core.h>

#include "runner/os/posix.hpp"
#include "runner/sandbox/linux/linux.hpp"
#include "runner/text.hpp"

namespace runner::sandbox {
namespace {

sockaddr address_of(const char* text) {
  return std::bit_cast<sockaddr>(sockaddr_in{.sin_family = AF_INET, .sin_addr = {inet_addr(text)}});
}

// A cloud machine's metadata service hands out its credentials there. Steps have no capability to change the route.
// IPv6 needs none, since slirp4netns drops all of it.
void close_link_local(int network, int owner) {
  rtentry route{
      .rt_dst = address_of("169.254.0.0"), .rt_genmask = address_of("255.255.0.0"), .rt_flags = RTF_UP | RTF_REJECT};
  // A process with threads cannot enter a user namespace.
  const pid_t child = fork();
  if (child == 0) {
    const bool is_inside = setns(owner, CLONE_NEWUSER) == 0 && setns(network, CLONE_NEWNET) == 0;
    _exit(is_inside && ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCADDRT, &route) == 0 ? 0 : errno);
  }
  int status = 0;
  if (child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child) {
    if (status == 0) return;
    errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
  }
  os::throw_errno("close link-local addresses to the sandbox");
}

}  // namespace

Network::Network(int process) {
  if (access("/dev/net/tun", R_OK | W_OK) != 0) os::throw_errno("use /dev/net/tun");
  const os::Descriptor network(open(fmt::format("/proc/{}/ns/net", process).c_str(), O_RDONLY | O_CLOEXEC));
  // bubblewrap moves on to a second user namespace, which has no say over the network.
  const os::Descriptor owner(network ? ioctl(network.get(), NS_GET_USERNS) : -1);
  if (!owner) os::throw_errno("open the sandbox's network namespace");
  close_link_local(network.get(), owner.get());

  auto ready = os::make_pipe();
  auto lifeline = os::make_pipe();
  lifeline_ = std::move(lifeline.writer);
  slirp_ = std::make_unique<os::Child>(
      os::Command{.arguments = {"slirp4netns", "--configure", "--mtu=65520", "--disable-host-loopback",
                                "--enable-seccomp", "--ready-fd=3", "--exit-fd=4", "--userns-path=/proc/self/fd/5",
                                "--netns-type=path", "/proc/self/fd/6", "tap0"},
                  .detached = true,
                  .descriptors = {ready.writer.get(), lifeline.reader.get(), owner.get(), network.get()}});
  ready.writer.close();
  if (!os::read_all(ready.reader.get(), 1).empty()) return;
  throw Error(fmt::format("slirp4netns failed: {}", first_line(slirp_->wait().errors)));
}

Network::~Network() {
  slirp_->signal(SIGKILL);
  // The kernel takes tens of milliseconds to remove the device, longer than the rest of a small run.
  std::thread([slirp = std::move(slirp_)] {}).detach();
}

std::string resolver_settings(std::string_view own) {
  // slirp4netns passes queries for this address to the machine's first name server, also a loopback or link-local one.
  std::string settings = "nameserver 10.0.2.3\n";
  for (const auto range : std::views::split(own, '\n')) {
    const std::string line(range.begin(), range.end());
    std::string key;
    std::string value;
    std::istringstream(line) >> key >> value;
    const bool is_closed = value.starts_with("127.") || value.starts_with("169.254.") || value.contains(':');
    if (key != "nameserver" || !is_closed) settings += line + '\n';
  }
  return settings;
}

}  // namespace runner::sandbox
