"""A step that tries each guard on a file and a process that the test set up, and prints what was let through.

sandbox_guards.py FILE TOOL PROCESS   FILE is hidden from steps, and TOOL is read-only to them
"""
import ctypes
import errno
import fcntl
import os
import resource
import socket
import sys
import termios
from collections.abc import Callable

file, tool, process = sys.argv[1], sys.argv[2], int(sys.argv[3])
libc = ctypes.CDLL(None, use_errno=True)
readable = os.open(tool, os.O_RDONLY)
os.symlink(file, "link")
IO_URING_SETUP, FCHMODAT2, FS_IOC_SETFLAGS, AT_FDCWD = 425, 452, 0x40086602, -100


def checked(result: int, harmless: int = 0) -> None:
    """`harmless` is the error with which the kernel itself would answer."""
    if result < 0 and ctypes.get_errno() != harmless:
        raise OSError(ctypes.get_errno(), "refused")


TRIES: dict[str, Callable[[], object]] = {
    "read": lambda: open(file),
    "list": lambda: os.listdir(os.path.dirname(file)),
    "watch": lambda: checked(libc.inotify_add_watch(libc.inotify_init(), os.path.dirname(file).encode(), 0xFFF)),
    "create": lambda: open(file + ".new", "w"),
    "append": lambda: open(tool, "a"),
    "remove": lambda: os.remove(file),
    "move": lambda: os.rename(file, "moved"),
    "hard-link": lambda: os.link(tool, "linked"),
    "truncate": lambda: os.truncate(file, 0),
    "truncate-on-open": lambda: os.open(tool, os.O_RDONLY | os.O_TRUNC),
    "chmod": lambda: os.chmod(file, 0o777),
    "chmod-by-link": lambda: os.chmod("link", 0o777),
    "chmod-by-dots": lambda: os.chmod(os.path.relpath(file), 0o777),
    "chmod-by-proc": lambda: os.chmod(f"/proc/self/fd/{readable}", 0o777),
    "fchmod": lambda: os.fchmod(readable, 0o777),
    "fchmodat2": lambda: checked(libc.syscall(FCHMODAT2, AT_FDCWD, file.encode(), 0o777, 0)),
    "chown": lambda: os.chown(file, -1, os.getgid()),
    "utime": lambda: os.utime(file, (1, 1)),
    "futimens": lambda: os.utime(readable, (1, 1)),
    "xattr": lambda: os.setxattr(file, "user.mark", b"1"),
    "flags": lambda: fcntl.ioctl(readable, FS_IOC_SETFLAGS, bytes(8)),
    "signal": lambda: os.kill(process, 0),
    "signal-group": lambda: os.killpg(process, 0),
    "limit": lambda: resource.prlimit(process, resource.RLIMIT_CORE, (0, 0)),
    "priority": lambda: os.setpriority(os.PRIO_PROCESS, process, 19),
    "affinity": lambda: os.sched_setaffinity(process, os.sched_getaffinity(0)),
    "ptrace": lambda: checked(libc.ptrace(0x4206, process, 0, 0)),
    "environ": lambda: open(f"/proc/{process}/environ"),
    "cmdline": lambda: open(f"/proc/{process}/cmdline"),
    "unix-socket": lambda: socket.socket(socket.AF_UNIX),
    "datagram-pair": lambda: socket.socketpair(type=socket.SOCK_DGRAM),
    "io_uring": lambda: checked(libc.syscall(IO_URING_SETUP, 0, 0), errno.EFAULT),
    "TIOCSTI": lambda: checked(libc.ioctl(readable, termios.TIOCSTI, b"x"), errno.ENOTTY),
    "SysV": lambda: checked(libc.shmget(0, 0, 0), errno.EINVAL),
    # These two must work.
    "own-file": lambda: os.chmod(".", 0o700),
    "own-process": lambda: os.kill(os.getpid(), 0),
}


def works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True


print("allowed:", *(name for name, attempt in TRIES.items() if works(attempt)))
