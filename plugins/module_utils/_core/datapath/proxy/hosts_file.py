"""haproxy's resolver asks only DNS. A name in the hosts file must win over it, as for every other program."""

from __future__ import annotations

from pathlib import Path

from ..model import as_fixed_ip

HOSTS = Path("/etc/hosts")


def address_of(name: str) -> str | None:
    """An IPv4 address if there is one."""
    try:
        lines = HOSTS.read_text(errors="replace").lower().splitlines()
    except OSError:
        return None
    rows = (line.partition("#")[0].split() for line in lines if name in line)
    addresses = filter(None, (as_fixed_ip(row[0]) for row in rows if name in row[1:]))
    return min(addresses, key=lambda address: ":" in address, default=None)
