"""Runs a command as a container does, under a seccomp filter that forbids namespaces.

sandbox_container.py landlock|no-landlock COMMAND...
"""
import ctypes
import errno
import os
import sys

ALLOW, ERRNO, MASKED_EQUAL, CLONE_NEWUSER = 0x7FFF0000, 0x50000, 7, 0x10000000

library = ctypes.CDLL("libseccomp.so.2")
library.seccomp_init.restype = ctypes.c_void_p
context = ctypes.c_void_p(library.seccomp_init(ALLOW))


def refuse(name: bytes, error: int, flag: int = 0) -> None:
    condition = (ctypes.c_uint64 * 3)(MASKED_EQUAL << 32, flag, flag)
    call = library.seccomp_syscall_resolve_name(name)
    assert library.seccomp_rule_add_array(context, ERRNO | error, call, 1 if flag else 0, condition) == 0


refuse(b"unshare", errno.EPERM)
refuse(b"clone", errno.EPERM, CLONE_NEWUSER)
refuse(b"clone3", errno.ENOSYS)
if sys.argv[1] == "no-landlock":
    refuse(b"landlock_create_ruleset", errno.ENOSYS)
assert library.seccomp_load(context) == 0
os.execvp(sys.argv[2], sys.argv[2:])
