"""server_devices.yml."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..codes import Code
from ..device_tags.cloud.model import PORT, VOLUME, WantedServer
from ..device_tags.cloud.wanted import parse_servers
from ..device_tags.site_file import _listed_twice
from ..files.documents import Document
from ..files.lines import Path
from ..findings import Finding
from ..flavors.model import Flavor
from ..locations import Layout, Origin, listed_under, unwrapped
from ..spelling import closest, squashed
from ..values import as_text, shown


def check_servers(roots: Sequence[Origin], flavors: Sequence[Flavor]) -> tuple[list[Finding], list[Origin]]:
    servers, findings = parse_servers(Document(root.source, root.data) for root in roots)
    origins = list(roots)
    entries = [pair for root in roots for pair in enumerate(unwrapped(root, "servers").entries(), 1)]
    for server, (number, origin) in zip(servers, entries):
        origins.append(origin.named(server.name or f"{origin.source}, entry {number}", Layout(parts=_device_names)))
    findings += _listed_twice([server.name for server in servers], "server")
    by_name = {name: flavor for flavor in flavors for name in (flavor.id, flavor.name) if name}
    doubts = {name: _doubt(name, by_name) for name in set(map(_boot_flavor, servers)) if name}
    findings += [doubt.about(one.name) for one in servers if (doubt := doubts.get(_boot_flavor(one)))]
    return findings, origins


def _boot_flavor(server: WantedServer) -> str:
    return server.boot.flavor if server.boot else ""


def _doubt(name: str, flavors: Mapping[str, Flavor]) -> Finding | None:
    """Only a warning: the server may exist already, and the cloud may have flavors that the site does not list."""
    if name in flavors:
        text = f"boot: the site deletes the flavor {name}, so the server could not be booted. Choose another."
        return Finding(Code.UNKNOWN_RESOURCE, "flavor", text, lenient=True) if flavors[name].absent else None
    meant = closest(name, flavors, 1)
    text = f"boot: the site has no flavor {shown(name)}. Did you mean {meant}?"
    return Finding(Code.UNKNOWN_RESOURCE, "flavor", text, meant, lenient=True) if meant else None


def _device_names(server: Mapping[str, Any]) -> Iterator[tuple[str, Path]]:
    yield from (("boot", (word,)) for word in server if squashed(word) == "boot")
    for kind, field in ((VOLUME, "volumes"), (PORT, "ports"), (PORT, "nics")):
        for index, path, device in listed_under(server, field):
            yield f"{kind}s, entry {index + 1}", path
            for word, value in device.items() if isinstance(device, dict) else ():
                if squashed(word) in (kind, "name", "id", "network"):
                    title = "port on" if squashed(word) == "network" else kind
                    yield f"{title} {(as_text(value) or '').strip()}", path
