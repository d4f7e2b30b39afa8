#include "runner/sandbox/network.hpp"

#include <csignal>
#include <ranges>
#include <sstream>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/nsfs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "runner/os/error.hpp"
#include "runner/os/text.hpp"

namespace runner::sandbox {

Network::Network(int process) {
  if (access("/dev/net/tun", R_OK | W_OK) != 0) os::throw_errno("use /dev/net/tun");
  const os::Descriptor network(open(fmt::format("/proc/{}/ns/net", process).c_str(), O_RDONLY | O_CLOEXEC));
  // bubblewrap moves on to a second user namespace, which has no say over the network.
  const os::Descriptor owner(network ? ioctl(network.get(), NS_GET_USERNS) : -1);
  if (!owner) os::throw_errno("open the sandbox's network namespace");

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
  throw Error(fmt::format("slirp4netns failed: {}", os::first_line(slirp_->wait().errors)));
}

Network::~Network() {
  slirp_->signal(SIGKILL);
  // The kernel takes tens of milliseconds to remove the device, longer than the rest of a small run.
  std::thread([slirp = std::move(slirp_)] {}).detach();
}

std::string resolver_settings(std::string_view own) {
  // slirp4netns passes queries for this address to the machine's first name server, also one on loopback.
  std::string settings = "nameserver 10.0.2.3\n";
  for (const auto range : std::views::split(own, '\n')) {
    const std::string line(range.begin(), range.end());
    std::string key;
    std::string value;
    std::istringstream(line) >> key >> value;
    if (key != "nameserver" || !(value.starts_with("127.") || value.contains(':'))) settings += line + '\n';
  }
  return settings;
}

}  // namespace runner::sandbox
