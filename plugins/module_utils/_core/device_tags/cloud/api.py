"""Tagged volumes and ports of a cloud's servers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...cloud import Cloud
from ...errors import InputError, RackwrightError
from ...files.sources import documents_in
from ...files.transfer import Files
from ...findings import Notes
from ...locations import roots_of
from ...options import Connection, Ignoring, Words, option
from ...plan import Run
from .apply.servers import carry_out
from .apply.writer import Writer
from .check import Consent, asks_for_owner
from .inventory import Inventory
from .journal import Journal
from .model import VOLUME, Index, Server
from .parse import parse_servers
from .plan.servers import Match, match_servers, plan_servers


@dataclass(frozen=True)
class ServerOptions(Ignoring, Connection):
    servers: Any = option(no_log=True)
    src: Words | None = None
    detach: bool = False
    recreate_ports: bool = False
    wait_timeout: int = 600
    backup_dir: str = option("~/.local/state/rackwright/servers", type="path")


def apply_devices(options: ServerOptions, files: Files, run: Run) -> dict[str, Any]:
    ignored, wait_timeout = options.ignored, options.wait_timeout
    documents = documents_in(files.get("src", ()), "servers", options.servers)
    if not documents:
        raise InputError("Neither servers nor src is given. Give a list of servers, or files that hold one.")
    if wait_timeout < 1:
        raise InputError(f"wait_timeout is {wait_timeout}. Give 1 or more seconds.")
    wanted, findings, _ = parse_servers(roots_of(documents))
    with Notes(ignored) as notes:
        notes.add_or_stop(findings)
        journal = Journal(options.backup_dir)
        inventory = Inventory(Cloud(options), journal)
        found = inventory.read(wanted, run)
        matches, findings = match_servers(wanted, found)
        needs_owners = found.bound_to and any(asks_for_owner(one, step) for _, one, steps in matches for step in steps)
        if needs_owners and not found.networks.by_id:
            found = found._replace(networks=Index(inventory.neutron.networks()))

        def with_buses(match: Match) -> Match:
            one, server, steps = match
            if any(step.kind == VOLUME and step.detaches for step in steps):
                server = inventory.with_buses(server, found.devices[VOLUME, server.project_id])
            return one, server, steps

        plan = plan_servers(run.each(with_buses, matches), found, Consent(options.detach, options.recreate_ports))
        notes.add_or_stop([*findings, *plan.findings])
        if any(step.detaches for stage in plan.stages for change in stage for step in change.steps):
            journal.check_writable()
    result, written = carry_out(
        plan.stages, lambda change: Writer(change, inventory, journal, wait_timeout), run, notes.findings
    )

    def read_back(server: Server) -> dict[str, Any]:
        server_id = written.get((server.id, server.name))
        return ((inventory.server(server_id) if server_id else None) or server).summary()

    try:
        return {**result, "servers": run.each(read_back, [server for _, server, _ in matches])}
    except RackwrightError as error:
        raise RackwrightError(f"Every change is made, but the servers cannot be read back. {error}", result) from None
