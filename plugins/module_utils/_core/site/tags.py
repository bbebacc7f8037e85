"""The servers of server_devices.yml against the site's flavors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..codes import Code
from ..device_tags.api import read_server_file
from ..findings import Finding
from ..flavors.api import Flavor
from ..locations import Origin
from ..spelling import closest
from ..values import shown


def check_servers(roots: Sequence[Origin], flavors: Sequence[Flavor]) -> tuple[list[Finding], list[Origin]]:
    servers, findings, origins = read_server_file(roots)
    by_name = {name: flavor for flavor in flavors for name in (flavor.id, flavor.name) if name}
    boots = [(server.name, server.boot.flavor) for server in servers if server.boot and server.boot.flavor]
    missing = {name: _missing_flavor(name, by_name) for name in {flavor for _, flavor in boots}}
    findings += [found.within("boot").about(server) for server, flavor in boots if (found := missing[flavor])]
    return findings, origins


def _missing_flavor(name: str, flavors: Mapping[str, Flavor]) -> Finding | None:
    """Only a warning: the server may exist already, and the cloud may have flavors that the site does not list."""
    if name in flavors:
        text = f"boot: the site deletes the flavor {name}, so the server could not be booted. Choose another."
        return Finding(Code.UNKNOWN_RESOURCE, "flavor", text, lenient=True) if flavors[name].absent else None
    meant = closest(name, flavors, 1)
    text = f"boot: the site has no flavor {shown(name)}. Did you mean {meant}?"
    return Finding(Code.UNKNOWN_RESOURCE, "flavor", text, meant, lenient=True) if meant else None
