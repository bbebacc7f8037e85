"""The APIs of the lab with unlike hosts, and what a test of scheduling does there."""

import json
import sqlite3
import time
from contextlib import closing
from unittest import mock

from tests.lab.unlike_hosts import HOSTS

from . import core
from .api import Api
from .modules import call_module
from .recorded import libvirt as recorded_libvirt

# Nova stores the state first, and the fault after it.
_HAS_SETTLED = """select uuid from instances where uuid = ?
    and (vm_state = 'active' or vm_state = 'error' and uuid in (select instance_uuid from instance_faults))"""


def read_host(root, /, **options):
    made_up = {"deployment": "packages", "root": str(root), "uri": str(root / "libvirt")}
    with mock.patch.object(core("services.libvirt"), "binding", return_value=recorded_libvirt):
        return call_module("compute_host_info", **made_up | options)


class UnlikeCloud(Api):
    def read_hosts(self):
        """The option `hosts` of flavor_fit_info."""
        return {name: read_host(self.lab.root(name)) for name in HOSTS}

    def boot(self, name, flavor_id, cloud=None, **fields):
        """As Api.boot, but waits on the database, since to ask Nova again and again costs more than the boot."""
        body = {"name": name, "flavorRef": flavor_id, "imageRef": self.image, "networks": "none", **fields}
        hints = {"os:scheduler_hints": body.pop("hints", {})}
        server_id = self("nova", "POST", "/servers", {"server": body, **hints}, cloud)["server"]["id"]
        self._await(lambda: any(self._rows(_HAS_SETTLED, server_id)))
        return self("nova", "GET", f"/servers/{server_id}")["server"]

    def await_state(self, server_id, state):
        query = "select vm_state from instances where uuid = ?"
        self._await(lambda: (state,) in self._rows(query, server_id))

    def delete_servers(self, *server_ids):
        """With no ID, all."""
        query = "select uuid from instances where deleted = 0"
        doomed = {*server_ids} or {uuid for (uuid,) in self._rows(query)}
        for server_id in doomed:
            self("nova", "DELETE", f"/servers/{server_id}")
        self._await(lambda: doomed.isdisjoint(uuid for (uuid,) in self._rows(query)))

    def filtering_of(self, server_id):
        """Each filter's name with the hosts that it was given and kept. Empty if Placement had no candidate."""
        path = self.lab.state / "scheduled" / server_id
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def _rows(self, query, *values):
        for cell in ("nova_cell1", "nova_cell0"):
            with closing(sqlite3.connect(self.lab.state / f"{cell}.db", timeout=60)) as database:
                yield from database.execute(query, values).fetchall()

    def _await(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def set_custom_traits(self, host, *traits):
        super().set_custom_traits(HOSTS[host].node, *traits)

    def clear(self):
        self.revive()
        self.delete_servers()
        self.delete_flavors()
        self.delete_aggregates()
        for host in HOSTS:
            self.set_custom_traits(host)

    def revive(self):
        for service in self("nova", "GET", "/os-services?binary=nova-compute")["services"]:
            if service["forced_down"] or service["status"] != "enabled":
                self.set_service(service["host"], status="enabled", forced_down=False)
