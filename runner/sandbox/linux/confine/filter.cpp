#include <cerrno>
#include <cstdint>
#include <initializer_list>
#include <memory>

#include <fcntl.h>
#include <linux/netlink.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <seccomp.h>

#include "runner/os/posix.hpp"
#include "runner/sandbox/linux/confine/confine.hpp"

namespace runner::confine {
namespace {

// Calls from Linux 5.17 on, some of which change attributes, are absent: programs fall back to the older ones.
constexpr int first_new_call = 450;
constexpr int last_new_call = 640;

constexpr std::uint64_t int_mask = 0xffffffff;  // The kernel ignores the upper half of an int argument.

scmp_arg_cmp has(unsigned argument, std::uint64_t mask, std::uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

scmp_arg_cmp is_not(unsigned argument, std::uint64_t value) {
  return {argument, SCMP_CMP_NE, value, 0};
}

void check(int result) {
  if (result >= 0) return;
  if (result != -ECANCELED) errno = -result;
  os::throw_errno("apply the seccomp filter");
}

class Filter {
 public:
  using Conditions = std::initializer_list<scmp_arg_cmp>;

  Filter() { check(seccomp_attr_set(context_.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS))); }

  void refuse(int error, std::initializer_list<int> calls, Conditions conditions = {}) {
    for (const int call : calls) add(SCMP_ACT_ERRNO(error), call, conditions);
  }
  void ask(int call, Conditions conditions = {}) { add(SCMP_ACT_NOTIFY, call, conditions); }

  int load() {
    check(seccomp_load(context_.get()));
    const int listener = seccomp_notify_fd(context_.get());
    check(listener);
    return listener;
  }

 private:
  void add(std::uint32_t action, int call, Conditions conditions) {
    if (call < 0) return;  // Not a call of this processor.
    check(seccomp_rule_add_array(context_.get(), action, call, conditions.size(), conditions.begin()));
  }

  std::unique_ptr<void, decltype(&seccomp_release)> context_{seccomp_init(SCMP_ACT_ALLOW), seccomp_release};
};

void close_shared_services(Filter& filter) {
  filter.refuse(ENOSYS, {SCMP_SYS(io_uring_setup), SCMP_SYS(io_uring_enter), SCMP_SYS(io_uring_register)});
  filter.refuse(ENOSYS, {SCMP_SYS(add_key), SCMP_SYS(request_key), SCMP_SYS(keyctl)});
  filter.refuse(ENOSYS, {SCMP_SYS(shmget), SCMP_SYS(shmat), SCMP_SYS(shmctl), SCMP_SYS(semget), SCMP_SYS(semop),
                         SCMP_SYS(semtimedop), SCMP_SYS(semctl), SCMP_SYS(msgget), SCMP_SYS(msgsnd), SCMP_SYS(msgrcv),
                         SCMP_SYS(msgctl), SCMP_SYS(mq_open), SCMP_SYS(mq_unlink)});
  filter.refuse(EPERM, {SCMP_SYS(bpf), SCMP_SYS(perf_event_open), SCMP_SYS(userfaultfd), SCMP_SYS(syslog),
                        SCMP_SYS(unshare), SCMP_SYS(setns)});
  filter.refuse(EPERM, {SCMP_SYS(clone)}, {has(0, CLONE_NEWUSER, CLONE_NEWUSER)});
  for (const int request : {TIOCSTI, TIOCLINUX}) filter.refuse(EPERM, {SCMP_SYS(ioctl)}, {has(1, int_mask, request)});
  // A filter cannot read these two's flags.
  filter.refuse(ENOSYS, {SCMP_SYS(clone3), SCMP_SYS(openat2)});
  for (int call = first_new_call; call <= last_new_call; ++call) filter.refuse(ENOSYS, {call});
}

void guard_files(Filter& filter) {
  for (const AttributeCall& call : attribute_calls()) filter.ask(call.number);
  filter.refuse(ENOTSUP, {SCMP_SYS(setxattr), SCMP_SYS(lsetxattr), SCMP_SYS(fsetxattr), SCMP_SYS(removexattr),
                          SCMP_SYS(lremovexattr), SCMP_SYS(fremovexattr), SCMP_SYS(getxattr), SCMP_SYS(lgetxattr),
                          SCMP_SYS(fgetxattr), SCMP_SYS(listxattr), SCMP_SYS(llistxattr), SCMP_SYS(flistxattr)});
  // A watch would tell the names in any folder.
  filter.refuse(EACCES, {SCMP_SYS(inotify_add_watch), SCMP_SYS(fanotify_mark)});
  // Two ways to change a file without opening it for writing.
  for (const auto& [call, flags] : {std::pair{SCMP_SYS(open), 1U}, {SCMP_SYS(openat), 2U}}) {
    filter.refuse(EACCES, {call}, {has(flags, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC)});
    filter.refuse(EACCES, {call}, {has(flags, O_ACCMODE, O_ACCMODE)});
  }
  // The families of requests with which file systems let an owner set a file's flags: general, XFS, Btrfs and F2FS.
  for (const int family : std::initializer_list<int>{'f', 'v', 'X', 0x94, 0xf5}) {
    filter.refuse(ENOTTY, {SCMP_SYS(ioctl)}, {has(1, _IOC_TYPEMASK << _IOC_TYPESHIFT, family << _IOC_TYPESHIFT)});
  }
}

void guard_processes(Filter& filter, bool judge_signals) {
  filter.refuse(EPERM, {SCMP_SYS(ptrace), SCMP_SYS(process_vm_readv), SCMP_SYS(process_vm_writev),
                        SCMP_SYS(pidfd_getfd), SCMP_SYS(process_madvise)});
  // Such a child would outlive us.
  filter.refuse(EPERM, {SCMP_SYS(clone)}, {has(0, CLONE_UNTRACED, CLONE_UNTRACED)});
  for (const ProcessCall& call : process_calls()) {
    if (judge_signals || !call.is_signal) filter.ask(call.number, {is_not(call.target, 0)});
  }
  filter.refuse(EPERM, {SCMP_SYS(setpriority)}, {is_not(0, PRIO_PROCESS), has(1, ~0ULL, 0)});
  filter.refuse(EPERM, {SCMP_SYS(ioprio_set)}, {is_not(0, io_priority_of_process), has(1, ~0ULL, 0)});
  if (!judge_signals) return;
  filter.refuse(ENOSYS, {SCMP_SYS(pidfd_send_signal)});
  // A descriptor's owner is sent a signal when it becomes ready.
  for (const int order : {F_SETOWN, F_SETOWN_EX}) filter.refuse(EPERM, {SCMP_SYS(fcntl)}, {has(1, int_mask, order)});
  for (const int order : {FIOSETOWN, SIOCSPGRP}) filter.refuse(EPERM, {SCMP_SYS(ioctl)}, {has(1, int_mask, order)});
}

void guard_sockets(Filter& filter, bool network) {
  filter.refuse(EACCES, {SCMP_SYS(socketpair)}, {is_not(0, AF_UNIX)});
  // One of a pair of datagram sockets can still send to any address.
  for (const int type : {SOCK_DGRAM, SOCK_RAW}) filter.refuse(EACCES, {SCMP_SYS(socketpair)}, {has(1, 0xf, type)});
  if (!network) return filter.refuse(EACCES, {SCMP_SYS(socket)});
  for (int family = 0; family < AF_NETLINK; ++family) {
    if (family != AF_INET && family != AF_INET6) filter.refuse(EACCES, {SCMP_SYS(socket)}, {has(0, int_mask, family)});
  }
  filter.refuse(EACCES, {SCMP_SYS(socket)}, {{0, SCMP_CMP_GT, AF_NETLINK, 0}});
  // The resolver asks this one for the machine's addresses.
  filter.refuse(EACCES, {SCMP_SYS(socket)}, {has(0, int_mask, AF_NETLINK), is_not(2, NETLINK_ROUTE)});
}

}  // namespace

int apply_filter(bool network, bool judge_signals) {
  Filter filter;
  close_shared_services(filter);
  guard_files(filter);
  guard_processes(filter, judge_signals);
  guard_sockets(filter, network);
  return filter.load();
}

}  // namespace runner::confine
