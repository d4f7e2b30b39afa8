"""Plays a machine with services of its own, in fresh mount and network namespaces that lead nowhere.

sandbox_machine.py tun|no-tun COMMAND...   runs COMMAND on that machine; needs root
sandbox_machine.py probe                   prints which of its services a step reaches
"""
import fcntl
import os
import socket
import stat
import struct
import subprocess
import sys
import threading

OUTSIDE = "192.0.2.1"  # Reserved for examples; here a second address of the namespace's own.
SERVICES = {
    "outside": (socket.AF_INET, (OUTSIDE, 8001)),
    "loopback": (socket.AF_INET, ("127.0.0.1", 8002)),
    "abstract": (socket.AF_UNIX, "\0service"),
    "named": (socket.AF_UNIX, "/dev/net/service"),
}
OTHER_WAYS = {
    "name": (socket.AF_INET, ("outside.test", 8001)),
    "gateway": (socket.AF_INET, ("10.0.2.2", 8002)),
    "resolver": (socket.AF_INET, ("10.0.2.3", 8002)),
}
SIOCSIFFLAGS, SIOCSIFADDR, IFF_UP = 0x8914, 0x8916, 1


def reaches(family, address):
    try:
        with socket.socket(family) as client:
            client.settimeout(5)
            client.connect(address)
    except OSError:
        return False
    return True


def answer_names(server):
    while True:
        query, client = server.recvfrom(512)
        question = query[12:query.index(0, 12) + 5]
        record = struct.pack(">HHHIH", 0xC00C, 1, 1, 60, 4) + socket.inet_aton(OUTSIDE)
        server.sendto(query[:2] + struct.pack(">5H", 0x8180, 1, 1, 0, 0) + question + record, client)


def play(has_tun, command):
    assert not any(name.startswith(("eth", "en", "wl")) for _, name in socket.if_nameindex())
    subprocess.run(["mount", "-t", "tmpfs", "none", "/dev/net"], check=True)
    os.umask(0)
    if has_tun:
        os.mknod("/dev/net/tun", stat.S_IFCHR | 0o666, os.makedev(10, 200))
    with open("/dev/net/resolv.conf", "w") as settings:
        settings.write("nameserver 127.0.0.53\n")
    subprocess.run(["mount", "--bind", settings.name, "/etc/resolv.conf"], check=True)

    names = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    fcntl.ioctl(names, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    fcntl.ioctl(names, SIOCSIFADDR, struct.pack("16sHH4s16x", b"lo:1", socket.AF_INET, 0, socket.inet_aton(OUTSIDE)))
    names.bind(("127.0.0.53", 53))
    threading.Thread(target=answer_names, args=[names], daemon=True).start()
    servers = [socket.socket(family) for family, _ in SERVICES.values()]
    for server, (_, address) in zip(servers, SERVICES.values()):
        server.bind(address)
        server.listen()
    return subprocess.run(command).returncode


if sys.argv[1] == "probe":
    print("reached:", *(name for name, way in (SERVICES | OTHER_WAYS).items() if reaches(*way)))
else:
    sys.exit(play(sys.argv[1] == "tun", sys.argv[2:]))
