"""The switch's database, through ovsdbapp. Only the columns that are needed are copied."""

from __future__ import annotations

import logging
import sys
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from ..deadline import within
from ..deployments import Deployment
from ..errors import MissingLibraryError, RackwrightError
from .model import FORMAT_KEY, Host

TIMEOUT = 30
_COLUMNS = {
    "Open_vSwitch": ["bridges", "next_cfg", "cur_cfg", "external_ids"],
    "Bridge": ["name", "ports", "external_ids", "datapath_type", "fail_mode", "protocols"],
    "Port": ["name", "interfaces", "tag", "vlan_mode", "external_ids", "other_config"],
    "Interface": ["name", "type", "ofport", "ofport_request", "external_ids", "options", "mac", "error"],
}
_REFERENCES = ("ports", "interfaces")
_SERVERS = {
    None: "ovsdb-server",
    Deployment.PACKAGES: "openvswitch-switch.service or openvswitch.service",
    Deployment.OPENSTACK_ANSIBLE: "openvswitch-switch.service or openvswitch.service",
    Deployment.KOLLA: "the container openvswitch_db",
    Deployment.EDPM: "openvswitch.service",
}

Columns = Mapping[str, Any]  # an optional column without a value is None


class SwitchPort(NamedTuple):
    """A port with its first interface. Only a bond has more."""

    port: Columns
    interface: Columns

    @property
    def name(self) -> str:
        return str(self.port["name"])

    @property
    def ofport(self) -> int:
        """0 while ovs-vswitchd has not added it, or cannot."""
        return max(self.interface["ofport"] or 0, 0)


class Bridge(NamedTuple):
    columns: Columns
    ports: Mapping[str, SwitchPort]


class WantedPort(NamedTuple):
    bridge: str
    name: str
    port: Columns
    interface: Columns


class Switch:
    """`on_change` is called from another thread, after each change of a copied column."""

    idl: Any  # ovsdbapp's transactions look for it under this name
    _transaction: Any

    def __init__(self, host: Host, on_change: Callable[[], None] = lambda: None) -> None:
        try:
            from ovsdbapp import exceptions
            from ovsdbapp.backend.ovs_idl import connection, idlutils, transaction
        except ImportError:
            raise MissingLibraryError("ovsdbapp", sys.executable) from None
        for library in ("ovs", "ovsdbapp"):  # what they would log reaches the user as our error
            logging.getLogger(library).setLevel(logging.CRITICAL + 1)
        remote, self._host, self._changed = host.ovsdb, host, threading.Event()
        self._converted: dict[UUID, Columns] = {}
        self._transaction, self._failures = transaction.Transaction, (RuntimeError, exceptions.OvsdbAppException)

        def notify(event: str, row: Any, updates: Any = None) -> None:
            self._converted.pop(row.uuid, None)
            self._changed.set()
            if not hasattr(row, "next_cfg") or hasattr(updates, "external_ids"):  # every ovs-vsctl counts that up
                on_change()

        try:
            schema = within(TIMEOUT, lambda: idlutils.get_schema_helper(remote, "Open_vSwitch"), TimeoutError())
        except Exception:  # noqa: BLE001 - older releases raise a bare one if there is no server
            raise self._unreachable() from None
        try:
            for table, columns in _COLUMNS.items():
                schema.register_columns(table, columns)
            self.idl = connection.OvsdbIdl(remote, schema)
            self.idl.notify = notify
            self._connection = connection.Connection(self.idl, TIMEOUT)
            self._connection.start()
        except self._failures:
            raise self._unreachable() from None

    def __enter__(self) -> Switch:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.stop(TIMEOUT)
        self.idl.close()

    def bridges(self) -> dict[str, Bridge]:
        with self._connection.lock:
            # The copy outlives its connection, and must not be trusted then.
            if not self.idl._session.is_connected() or self.idl.state != self.idl.IDL_S_MONITORING:
                raise self._unreachable()
            return {row.name: self._bridge(row.uuid) for row in self._rows("Bridge")}

    def external_ids(self) -> dict[str, str]:
        with self._connection.lock:
            return {key: value for row in self._rows("Open_vSwitch") for key, value in row.external_ids.items()}

    def bridges_when(self, settled: Callable[[dict[str, Bridge]], bool]) -> dict[str, Bridge] | None:
        """None if ovs-vswitchd does not get that far in time."""
        deadline = time.monotonic() + TIMEOUT
        while True:
            self._changed.clear()
            bridges = self.bridges()
            if settled(bridges):
                return bridges
            if not self._changed.wait(deadline - time.monotonic()):
                return None

    def lay_out(self, name: str, columns: Columns, ports: Sequence[WantedPort], unwanted: Collection[str]) -> None:
        """In one transaction, so that no port is ever there without its settings."""

        def write(txn: Any) -> None:
            self._drop_ports(unwanted)
            bridges = {row.name: row for row in self._rows("Bridge")}
            if name not in bridges:
                bridges[name] = self._insert(txn, "Bridge", name)
                self._rows("Open_vSwitch")[0].addvalue("bridges", bridges[name])
            else:
                _require_ours(bridges[name])
            _assign(bridges[name], columns)
            present = {row.name: row for row in self._rows("Port")}
            for wanted in ports:
                port = present.get(wanted.name)
                interface = port.interfaces[0] if port else self._insert(txn, "Interface", wanted.name)
                if port is None:
                    port = self._insert(txn, "Port", wanted.name)
                    port.interfaces = [interface]
                    bridges[wanted.bridge].addvalue("ports", port)
                else:
                    _require_ours(port)
                _assign(port, wanted.port)
                _assign(interface, wanted.interface)

        self._commit(f"set up {name}", write)

    def replace_ids(self, bridge: str, old: Mapping[str, str], new: Mapping[str, str]) -> None:
        """Change a bridge's external_ids, unless somebody else has since `old` was read."""

        def write(_: Any) -> None:
            row = next((row for row in self._rows("Bridge") if row.name == bridge), None)
            if row is None or row.external_ids != old:
                raise _overtaken(bridge)
            row.verify("external_ids")
            row.external_ids = dict(new)

        self._commit(f"store the meta IPs in {bridge}", write)

    def remove(self, bridges: Collection[str], ports: Collection[str]) -> None:
        """It returns once ovs-vswitchd has let go of them."""

        def write(_: Any) -> None:
            (root,) = self._rows("Open_vSwitch")
            self._drop_ports(ports)
            for row in self._rows("Bridge"):
                if row.name in bridges:  # the server collects the rows that nothing refers to any more
                    row.verify("ports")
                    _require_ours(row, *(port for port in row.ports if port.name != row.name))
                    root.delvalue("bridges", row)
            root.verify("next_cfg")
            root.next_cfg += 1

        purpose = f"remove {', '.join([*bridges, *ports])}"
        self._commit(purpose, write)
        if self.bridges_when(lambda left: self._has_caught_up(left, bridges, ports)) is None:
            raise RackwrightError(f"ovs-vswitchd did not {purpose} in time. See its log.")

    def _has_caught_up(self, left: Mapping[str, Bridge], bridges: Collection[str], ports: Collection[str]) -> bool:
        with self._connection.lock:
            (root,) = self._rows("Open_vSwitch")
            # Neutron's agent may have made a port of the same name by now.
            plugs = (plug for bridge in left.values() for plug in bridge.ports.values())
            names = {*left, *(plug.name for plug in plugs if FORMAT_KEY in plug.port["external_ids"])}
            return root.cur_cfg >= root.next_cfg and names.isdisjoint([*bridges, *ports])

    def _bridge(self, uuid: UUID) -> Bridge:
        columns = self._read("Bridge", uuid)
        ports = (self._read("Port", port) for port in columns["ports"])
        plugs = (SwitchPort(port, self._read("Interface", port["interfaces"][0])) for port in ports)
        return Bridge(columns, {plug.name: plug for plug in plugs})

    def _read(self, table: str, uuid: UUID) -> Columns:
        """The library converts a column anew at each access, so a row is kept until it changes."""
        if uuid not in self._converted:
            row = self.idl.tables[table].rows[uuid]
            self._converted[uuid] = {column: _plain(getattr(row, column), column) for column in _COLUMNS[table]}
        return self._converted[uuid]

    def _drop_ports(self, names: Collection[str]) -> None:
        for bridge in self._rows("Bridge") if names else ():
            for port in bridge.ports:
                if port.name in names and FORMAT_KEY in port.external_ids:
                    bridge.delvalue("ports", port)

    def _rows(self, table: str) -> list[Any]:
        return list(self.idl.tables[table].rows.values())

    def _insert(self, txn: Any, table: str, name: str) -> Any:
        row = txn.insert(self.idl.tables[table])
        row.name = name
        return row

    def _commit(self, purpose: str, write: Callable[[Any], None]) -> None:
        # ovsdbapp's own API object is one to a process, and waits for ovs-vswitchd even where that has no work.
        transaction = self._transaction(self, self._connection, check_error=True, log_errors=False)
        transaction.add(_Command(write))
        try:
            transaction.commit()
        except self._failures as error:
            raise RackwrightError(f"Could not {purpose}: {error}. See the log of ovsdb-server.") from None

    def _unreachable(self) -> RackwrightError:
        fix = f"Start {_SERVERS[self._host.deployment]} and use become, or set ovs_run_dir or ovsdb."
        return RackwrightError(f"Open vSwitch's database does not answer at {self._host.ovsdb}. {fix}")


class _Command:
    """What ovsdbapp's transactions take."""

    result = None

    def __init__(self, write: Callable[[Any], None]) -> None:
        self.run_idl = write

    def post_commit(self, _: Any) -> None:
        """Nothing is read back."""

    def __repr__(self) -> str:
        return "a write"


def _require_ours(*rows: Any) -> None:
    """In the transaction itself, since Neutron's agent may have taken a row over since it was read."""
    for row in rows:
        if FORMAT_KEY not in row.external_ids:
            raise _overtaken(row.name)


def _overtaken(name: str) -> RackwrightError:
    return RackwrightError(f"Something else changed {name} in Open vSwitch just now. Run again.")


def _plain(value: Any, column: str) -> Any:
    if column in _REFERENCES:
        return [row.uuid for row in value]
    return next(iter(value), None) if isinstance(value, list) and column != "protocols" else value


def _assign(row: Any, columns: Columns) -> None:
    for column, value in columns.items():
        if column == "external_ids":  # the other keys are not ours to drop
            for key, text in value.items():
                row.setkey(column, key, text)
        else:
            setattr(row, column, [] if value is None else value)
