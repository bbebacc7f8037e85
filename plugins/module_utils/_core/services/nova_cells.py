"""Tell whether Nova's listings are whole. By default they leave out a cell that is down, and do not say so."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from typing import Any

from ..answers import has_next
from ..cloud import Service, tolerating
from ..errors import CloudError
from ..findings import listed

SHOWS_DOWN_CELLS = (2, 69)
_DOING = "tell whether every cell of Nova is up"
_BEFORE_ANY_SERVER = {"start": "2000-01-01T00:00:00", "end": "2000-01-01T00:00:01"}


def unreachable_servers(api: Service, project_id: str | None = None) -> list[str]:
    """The IDs of servers in cells that are down: of the token's own project if that is given, or else of all.

    An empty list proves that there are none. Nova names them only in the room that is left on the first page of a
    listing with no filter, so a long list is cut short. Where it names none although a cell is down, this raises
    CloudError.
    """
    if (api.newest or SHOWS_DOWN_CELLS) >= SHOWS_DOWN_CELLS:
        query = {} if project_id else {"all_tenants": "true"}
        page = api.call("list the servers", "GET", "servers", version=SHOWS_DOWN_CELLS, query=query)
        hidden = nameless(page["servers"])
        if hidden or not has_next(page, "servers"):
            return hidden
        with tolerating(403):
            require_reachable(api)
            return []
    # Open to a tenant too. This report asks one cell after the other, and fails at one that does not answer.
    api.call(_DOING, "GET", "os-simple-tenant-usage", *filter(None, [project_id]), query=_BEFORE_ANY_SERVER)
    return []


def nameless(servers: Iterable[Mapping[str, Any]]) -> list[str]:
    """The status UNKNOWN proves nothing, since a server whose host is down can have it too."""
    return [server["id"] for server in servers if "name" not in server]


def require_reachable(api: Service, among: Container[str] | None = None) -> None:
    """Fails if one of these compute hosts, or of all, is in a cell that is down. It needs the admin role."""
    if (api.newest or SHOWS_DOWN_CELLS) < SHOWS_DOWN_CELLS:
        unreachable_servers(api)
        return
    services = api.call(_DOING, "GET", "os-services", version=SHOWS_DOWN_CELLS, query={"binary": "nova-compute"})
    hidden = (service["host"] for service in services["services"] if service["status"] == "UNKNOWN")
    hosts = sorted(host for host in hidden if among is None or host in among)
    if hosts:
        raise CloudError(
            f"Nova cannot reach the cell of {listed(hosts)}, and hides its servers. Run again when it is back."
        )
