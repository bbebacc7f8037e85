"""Who else listens on the port that haproxy needs? Read from /proc, so that check mode can tell too."""

from __future__ import annotations

import os
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

from ..codes import Code
from ..findings import Finding
from .model import SERVICE_PORT, Settings, with_port
from .proxy import processes

_LISTENING = "0A"
_CREDENTIALS = struct.Struct("3i")


def port_in_use(settings: Settings) -> Finding | None:
    """Ask only while no haproxy of ours runs, so that every listener is another's."""
    provider = settings.provider
    gateways = {provider.gateway, *([provider.gateway6] if provider.service_ip6 else [])}
    # /proc does not show if a listener on all addresses is tied to another device or to IPv6, so that may be ignored.
    everywhere = set() if Code.PORT_IN_USE in settings.ignored else {"0.0.0.0", "::"}
    for address, inode in _listeners(settings):
        holder = _holder(inode) if address in gateways | everywhere else None
        # One on the gateway that nobody holds is that of our own haproxy, which is ending just now.
        if holder or address in everywhere:
            text = f"haproxy cannot listen, because another program does on {with_port(address, SERVICE_PORT)}."
            return Finding(Code.PORT_IN_USE, None, f"{text} {_way_out(holder)}", subject="datapath")
    return None


def _way_out(holder: tuple[str, list[str]] | None) -> str:
    pid, words = holder or ("", [])
    if any("host_metadata_proxy" in word for word in words):
        return f"It is the haproxy of Neutron's metadata_path, which outlives the agent. Run: kill {pid}"
    if folder := processes.folder_in(words):
        return f"It is our haproxy of the state_dir {folder}. Give that one, or first run state: absent with it."
    who = f"It is process {pid} ({Path(words[0]).name}). " if holder else ""
    return f"{who}Stop it, or bind it to its own addresses and not to all."


def _listeners(settings: Settings) -> Iterator[tuple[str, str]]:
    """Addresses and inodes, in the network namespace of ovs-vswitchd, where the tap is made."""
    process = _switch_process(settings)
    for table in ("tcp", "tcp6"):
        with suppress(OSError):  # a host without IPv6
            for line in Path(f"/proc/{process}/net/{table}").read_text().splitlines()[1:]:
                columns = line.split()
                address, _, port = columns[1].partition(":")
                if columns[3] == _LISTENING and int(port, 16) == SERVICE_PORT:
                    words = (int(address[start : start + 8], 16) for start in range(0, len(address), 8))
                    yield str(ip_address(b"".join(struct.pack("=I", word) for word in words))), columns[9]


def _switch_process(settings: Settings) -> str:
    with suppress(OSError), socket.socket(socket.AF_UNIX) as line:
        line.setblocking(False)
        line.connect(f"{settings.host.run_dir}/{settings.host.integration_bridge}.mgmt")
        pid = _CREDENTIALS.unpack(line.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size))[0]
        return str(pid or "self")
    return "self"


def _holder(inode: str) -> tuple[str, list[str]] | None:
    """The process ID and the command line."""
    for process in (Path("/proc", name) for name in os.listdir("/proc") if name.isdigit()):
        with suppress(OSError):
            holds = any(_target(handle) == f"socket:[{inode}]" for handle in (process / "fd").iterdir())
            if holds and (line := (process / "cmdline").read_bytes()):
                return process.name, os.fsdecode(line).split("\0")
    return None


def _target(handle: Path) -> str | None:
    with suppress(OSError):  # closed meanwhile
        return os.readlink(handle)
    return None
