"""More compute hosts for the plain lab, as rows of Nova's databases and as providers. No server can boot on them."""

import sqlite3
import uuid
from contextlib import closing


class Hosts:
    def __init__(self, api):
        self.api, self.providers = api, {}

    def add(self, host, node=None, kind="fake"):
        """Gives the UUID of the node. A second call for a host gives it another node."""
        node, made = node or host, str(uuid.uuid4())
        if not self._run("nova_cell1", "select 1 from services where host = ?", host):
            self._copy("nova_cell1", "services", "and binary = 'nova-compute'", host=host, uuid=str(uuid.uuid4()))
            self._copy("nova_api", "host_mappings", host=host)
        self._copy("nova_cell1", "compute_nodes", host=host, hypervisor_hostname=node, uuid=made, hypervisor_type=kind)
        self.api("placement", "POST", "/resource_providers", {"name": node, "uuid": made})
        self.providers[node] = made
        return made

    def forget(self, host):
        """As if its service had been deleted behind the back of its aggregates."""
        for database, table in (
            ("nova_cell1", "services"),
            ("nova_cell1", "compute_nodes"),
            ("nova_api", "host_mappings"),
        ):
            self._run(database, f"delete from {table} where host = ?", host)

    def clear(self):
        self._run("nova_api", "delete from aggregate_hosts where host != 'compute1'")
        for (host,) in self._run("nova_api", "select host from host_mappings where host != 'compute1'"):
            self.forget(host)
        for made in self.providers.values():
            self.api("placement", "DELETE", f"/resource_providers/{made}")

    def _copy(self, database, table, condition="", **values):
        names = [row[1] for row in self._run(database, f"pragma table_info({table})") if row[1] != "id"]
        columns = ", ".join(f'"{name}"' for name in names)
        selected = ", ".join("?" if name in values else f'"{name}"' for name in names)
        query = f"insert into {table} ({columns}) select {selected} from {table} where host = 'compute1' {condition}"
        self._run(database, query, *(values[name] for name in names if name in values))

    def _run(self, database, query, *values):
        with closing(sqlite3.connect(self.api.lab.state / f"{database}.db", timeout=60)) as connection, connection:
            return connection.execute(query, values).fetchall()
