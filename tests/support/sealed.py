"""Network namespaces with no link to the outside. A test stays outside, and is handed sockets that live inside."""

import os
import socket
import struct
import subprocess
import sys
import threading

from tests.environment import run

IS_ROOT = os.geteuid() == 0
# A user namespace holds no account but root.
ACCOUNT = {"user": "nobody", "group": "nogroup"} if IS_ROOT else {"user": "root", "group": "root"}
PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"

# As the first process of a PID namespace it reaps the others, and takes them along when its line closes.
_KEEPER = """
import signal, socket
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
line = socket.socket(fileno=0)
socket.send_fds(line, [b"."], [socket.socketpair()[0].detach()])
while asked := line.recv(3):
    with socket.socket(*asked) as made:
        socket.send_fds(line, [b"."], [made.fileno()])
"""


class Sealed:
    """With a `parent`, a further network namespace beside it, for a guest. Every process in it ends with it."""

    def __init__(self, parent=None):
        self._line, theirs = socket.socketpair()
        self._turn = threading.Lock()
        own = ["--pid", "--fork", "--kill-child", *([] if IS_ROOT else ["--map-root-user"])]
        start = parent.command("unshare", "--net") if parent else ["unshare", "--net", *own]
        with theirs:
            self._keeper = subprocess.Popen([*start, sys.executable, "-IS", "-c", _KEEPER], stdin=theirs)
        with self._handed() as made_inside:
            self.pid = pid_of_peer(made_inside)
        self.path = f"/proc/{self.pid}/ns/net"
        self.run("ip", "link", "set", "lo", "up")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._line.close()
        self._keeper.wait()

    def command(self, *words):
        user = [] if IS_ROOT else ["--user", "--preserve-credentials"]
        return ["nsenter", f"--target={self.pid}", *user, "--net", "--pid", "env", f"PATH={PATH}", *map(str, words)]

    def run(self, *words, **options):
        return run(*self.command(*words), **options)

    def socket(self, family=socket.AF_INET, kind=socket.SOCK_STREAM, protocol=0):
        with self._turn:
            self._line.sendall(bytes([family, kind, protocol]))
            return self._handed()

    def _handed(self):
        _, (handle,), _, _ = socket.recv_fds(self._line, 1, 1)
        os.set_inheritable(handle, False)
        return socket.socket(fileno=handle)


def pid_of_peer(connection):
    """As this process counts, whatever namespace the peer is in."""
    return struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
