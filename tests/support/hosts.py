"""Paper hosts that have no resources, so that no server is sent to them, and whose node may have a name of its own."""

from .paper_hosts import PaperHosts

_TABLES = (("nova_cell1", "services"), ("nova_cell1", "compute_nodes"), ("nova_api", "host_mappings"))


class Hosts(PaperHosts):
    @property
    def providers(self):
        return {node: own for node, (_, own) in self._providers.items()}

    def enrol(self, host, node=None, kind="QEMU"):
        self.add_all([(node or host, (), kind, {})])
        for database, table in _TABLES if node else ():
            self._each(database, f"update {table} set host = '{host}' where host = ?", [node])
        self._hosts[-1] = host

    def forget(self, host, only=None):
        """As if its service, or only its row in one table, had been deleted behind the back of its aggregates."""
        for database, table in _TABLES:
            self._each(database, f"delete from {table} where host = ?", [host] if only in (None, table) else [])

    def clear(self):
        self._each("nova_api", "delete from aggregate_hosts where host = ?", self._hosts)
        super().clear()
