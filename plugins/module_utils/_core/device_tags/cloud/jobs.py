"""From the options of server_devices to its result."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

from ...cloud import Cloud
from ...errors import InputError, RackwrightError
from ...files.transfer import Files, documents_of
from ...findings import Notes, codes_named
from ...plan import Run
from .guards import Consent
from .journal import Journal
from .model import Server, ServerChange
from .plan import plan_servers
from .survey import Survey
from .wanted import parse_servers
from .writer import Writer


def apply_devices(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    ignored, patience = codes_named(options["ignore"]), options["wait_timeout"]
    documents = documents_of(options, "servers", files, "src")
    if not documents:
        raise InputError("Neither servers nor src is given. Give a list of servers, or files that hold one.")
    if patience < 1:
        raise InputError(f"wait_timeout is {patience}. Give 1 or more seconds.")
    wanted, findings = parse_servers(documents)
    with Notes(ignored) as notes:
        notes.add_or_stop(findings)
        journal = Journal(options["backup_dir"])
        survey = Survey(Cloud(options), journal)
        plan = plan_servers(wanted, survey, Consent(options["detach"], options["recreate_ports"]), run)
        notes.add_or_stop(plan.findings)
        if any(step.detaches for change in (*plan.releases, *plan.changes) for step in change.steps):
            journal.check_writable()
    written: dict[tuple[str, str], str] = {}
    one_at_a_time = threading.Lock()  # Cinder refuses a shared volume while another server attaches or detaches it

    def write(change: ServerChange) -> None:
        with one_at_a_time if any(step.body.get("multiattach") for step in change.steps) else nullcontext():
            written[change.server.id, change.name] = Writer(change, survey, journal, patience).write()

    def read_back(server: Server) -> dict[str, Any]:
        server_id = written.get((server.id, server.name))
        return ((survey.server(server_id) if server_id else None) or server).summary()

    result = run.carry_out([plan.releases, plan.changes], write, notes.findings)
    try:
        return {**result, "servers": run.each(read_back, plan.servers)}
    except RackwrightError as error:
        raise RackwrightError(f"Every change is made, but the servers cannot be read back. {error}", result) from None
