"""Hosts that exist only as rows in the databases of the lab's Nova and Placement. Both then serve them as real."""

import json
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta

SHARES = "MISC_SHARES_VIA_AGGREGATE"
OWNED = "OWNER_NOVA"
_LONG_AGO = "2000-01-01 00:00:00.0"


def _insert(database, table, **row):
    row["created_at"] = _LONG_AGO
    statement = f"insert into {table} ({', '.join(row)}) values ({', '.join('?' * len(row))})"
    return database.execute(statement, list(row.values())).lastrowid


class PaperHosts:
    """Nothing can boot on them. They count as up for about two minutes after each `report`."""

    def __init__(self, lab):
        self._lab, self._hosts, self._providers, self._names, self._aggregates = lab, [], {}, [], []

    def _open(self, name):
        return closing(sqlite3.connect(self._lab.state / f"{name}.db", timeout=60, isolation_level=None))

    def add(self, name, traits=(), *, kind="QEMU", **stock):
        """With the usual three resources unless others are given. An amount may be the fields of an inventory."""
        self.add_all([(name, traits, kind, stock or {"VCPU": 8, "MEMORY_MB": 8192, "DISK_GB": 100})])
        return self._providers[name][1]

    def add_all(self, hosts):
        with self._open("nova_cell1") as cell, self._open("nova_api") as api, self._open("placement") as placement:
            (cell_id,) = api.execute("select max(id) from cell_mappings where name != 'cell0'").fetchone()
            (version,) = cell.execute("select max(version) from services").fetchone()
            for database in (cell, api, placement):
                database.execute("begin immediate")
            for name, traits, kind, stock in hosts:
                node = self._provide(placement, name, {*traits, OWNED}, stock)
                fields = {"host": name, "binary": "nova-compute", "topic": "compute", "version": version, "deleted": 0}
                states = dict.fromkeys(("report_count", "disabled", "forced_down"), 0)
                service = _insert(cell, "services", uuid=str(uuid.uuid4()), **fields, **states)
                sizes = ("vcpus", "memory_mb", "local_gb", "free_ram_mb", "free_disk_gb", "disk_available_least")
                used = ("vcpus_used", "memory_mb_used", "local_gb_used", "current_workload", "running_vms", "deleted")
                fields = {"uuid": node, "service_id": service, "host": name, "hypervisor_hostname": name, "mapped": 1}
                fields |= {"hypervisor_type": kind, "hypervisor_version": 9000000, "host_ip": "192.0.2.1"}
                fields |= {"cpu_info": json.dumps({"arch": "x86_64", "features": ["aes", "avx2"]})}
                fields |= {f"{one}_allocation_ratio": 1.0 for one in ("cpu", "ram", "disk")}
                _insert(cell, "compute_nodes", **fields, **dict.fromkeys(sizes, 64), **dict.fromkeys(used, 0))
                _insert(api, "host_mappings", host=name, cell_id=cell_id)
                self._hosts.append(name)
            for database in (cell, api, placement):
                database.execute("commit")
        self.report()

    def add_aggregate(self, name, hosts, **metadata):
        """In Nova alone, which is all that its host filters read."""
        with self._open("nova_api") as api:
            api.execute("begin immediate")
            row = _insert(api, "aggregates", name=name, uuid=str(uuid.uuid4()))
            for host in hosts:
                _insert(api, "aggregate_hosts", aggregate_id=row, host=host)
            for key, value in metadata.items():
                _insert(api, "aggregate_metadata", aggregate_id=row, key=key, value=value)
            api.execute("commit")
        self._aggregates.append(row)

    def add_provider(self, name, traits=(), parent=None, **stock):
        """In Placement alone."""
        with self._open("placement") as placement:
            return self._provide(placement, name, traits, stock, parent)

    def _provide(self, placement, name, traits, stock, parent=None):
        def number(table, word):
            found = placement.execute(f"select id from {table} where name = ?", [word]).fetchone()
            if found:
                return found[0]
            self._names.append((table, word))
            (highest,) = placement.execute(f"select max(id) from {table}").fetchone()
            return _insert(placement, table, id=max(highest + 1, 10_000), name=word)

        own, above = str(uuid.uuid4()), parent and self._providers[parent][0]
        row = _insert(placement, "resource_providers", uuid=own, name=name, generation=0, parent_provider_id=above)
        placement.execute("update resource_providers set root_provider_id = ? where id = ?", [above or row, row])
        for resource, amount in stock.items():
            fields = amount if isinstance(amount, dict) else {"total": amount}
            usual = {"reserved": 0, "min_unit": 1, "max_unit": fields["total"], "step_size": 1, "allocation_ratio": 1.0}
            keys = {"resource_provider_id": row, "resource_class_id": number("resource_classes", resource)}
            _insert(placement, "inventories", **keys, **(usual | fields))
        for trait in traits:
            _insert(placement, "resource_provider_traits", resource_provider_id=row, trait_id=number("traits", trait))
        self._providers[name] = row, own
        return own

    def report(self):
        soon = (datetime.now(UTC) + timedelta(seconds=55)).strftime("%Y-%m-%d %H:%M:%S.%f")
        self._each("nova_cell1", f"update services set last_seen_up = '{soon}' where host = ?", self._hosts)

    def silence(self, name):
        self._each("nova_cell1", f"update services set last_seen_up = '{_LONG_AGO}' where host = ?", [name])

    def unmap(self, name):
        self._each("nova_api", "delete from host_mappings where host = ?", [name])

    def clear(self):
        for database, table in (
            ("nova_cell1", "services"),
            ("nova_cell1", "compute_nodes"),
            ("nova_api", "host_mappings"),
        ):
            self._each(database, f"delete from {table} where host = ?", self._hosts)
        for table in ("aggregate_hosts", "aggregate_metadata"):
            self._each("nova_api", f"delete from {table} where aggregate_id = ?", self._aggregates)
        self._each("nova_api", "delete from aggregates where id = ?", self._aggregates)
        rows = [row for row, _ in reversed(self._providers.values())]
        for table in ("inventories", "resource_provider_traits", "resource_provider_aggregates"):
            self._each("placement", f"delete from {table} where resource_provider_id = ?", rows)
        self._each("placement", "delete from resource_providers where id = ?", rows)
        for table, name in self._names:
            self._each("placement", f"delete from {table} where name = ?", [name])

    def _each(self, name, statement, values):
        with self._open(name) as database:
            database.execute("begin immediate")
            database.executemany(statement, [[one] for one in values])
            database.execute("commit")
