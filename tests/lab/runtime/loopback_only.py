"""Loaded into every interpreter of the lab: merely importing Nova's settings would open a socket to the outside."""

import socket
import sys

LOOPBACK = {"127.0.0.1", "::1", "localhost"}
ADDRESSED = {"socket.bind", "socket.connect", "socket.sendmsg", "socket.sendto"}
LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyaddr", "socket.gethostbyname"}


def _guard(event, arguments):
    leaves_host = event in ADDRESSED and isinstance(arguments[1], tuple) and arguments[0].family != socket.AF_NETLINK
    if leaves_host and arguments[1][0] not in LOOPBACK:
        raise OSError(f"the lab is confined to loopback, and {arguments[1][0]!r} is not")
    if event in LOOKUPS and arguments[0] is not None and arguments[0] not in LOOPBACK:
        raise socket.gaierror(socket.EAI_NONAME, "the lab is confined to loopback")


sys.addaudithook(_guard)
