"""ovs-ofctl and ovs-appctl. Flows go through standard input, so the commands may run in a container."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..commands import CommandError, find_program, output_of
from ..deployments import Deployment
from ..services.containers import Container, find_container
from .model import Host

_OPTIONS = ("--protocols=OpenFlow13", "--no-names")
_COOKIE = re.compile(r"cookie=(0x[0-9a-f]+)")
_SPELLED = re.compile(r"\+(?:table=(\d+) )?(\S*) (?:cookie=(0x[0-9a-f]+) )?((?:\w+=\d+ )*)actions=(.*)")
# Where Neutron's agent lets a port's ARP through: in table 24, or with its own firewall in table 71.
_ANTI_SPOOFING = re.compile(r"table=(?:24|71), .*\bin_port=(\d+),(?:dl_src=([0-9a-f:]+),)?arp_spa=([0-9.]+) ")
_DIFFERENT = 2
_OFCTL, _APPCTL = "ovs-ofctl", "ovs-appctl"
_KOLLA_CONTAINERS = ("openvswitch_vswitchd", "ovsdpdk_vswitchd")

Groups = Mapping[int, tuple[str, ...]]  # lines by cookie


class Flow(NamedTuple):
    """In the spelling of the host's own ovs-ofctl, so that equal flows are equal text."""

    table: int
    match: str  # with the priority
    cookie: int
    timeouts: str
    actions: str

    @property
    def key(self) -> tuple[int, str]:
        """A bridge holds one flow in each place: an add replaces what is there."""
        return self.table, self.match

    @property
    def line(self) -> str:
        return f"table={self.table} {self.match} cookie={self.cookie:#x} {self.timeouts}actions={self.actions}"

    @property
    def deletion(self) -> str:
        return f"delete_strict table={self.table} {self.match} cookie={self.cookie:#x}/-1"


class Ofctl:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._spelled: dict[str, dict[tuple[str, ...], list[Flow]]] = {}
        self._dumps: dict[str, Groups] = {}
        self._unchanged: set[str] = set()

    def forget(self, *bridges: str) -> None:
        """A dump is reused until the bridge is written to, or until this is called, from any thread."""
        self._unchanged.difference_update(bridges)

    def dump(self, bridge: str, table: int | None = None) -> Groups:
        if bridge not in self._unchanged or bridge not in self._dumps:
            self._dumps.pop(bridge, None)
            self._unchanged.add(bridge)  # first, so that a change during the dump undoes it
            self._dumps[bridge] = self._dump(bridge, table)
        return self._dumps[bridge]

    def _dump(self, bridge: str, table: int | None) -> Groups:
        only = [] if table is None else [f"table={table}"]
        groups = defaultdict(list)
        for line in self._on(bridge, "read", "--no-stats", "dump-flows", self._target(bridge), *only).splitlines():
            cookie = _COOKIE.search(line.partition("actions=")[0])
            groups[int(cookie[1], 16) if cookie else 0].append(line)
        return {cookie: tuple(sorted(lines)) for cookie, lines in groups.items()}

    def allowed_addresses(self, bridge: str) -> list[tuple[int, str, str]]:
        """The single IPv4 addresses that port security allows: OpenFlow port, MAC if the rule has one, and address."""
        dump = self._on(bridge, "read", "--no-stats", "dump-flows", self._target(bridge), "arp")
        return [(int(ofport), mac, ip) for ofport, mac, ip in _ANTI_SPOOFING.findall(dump)]

    def spelled(self, series: str, groups: Groups) -> dict[int, list[Flow]]:
        """A group that the last call of the same series had is not parsed again, which keeps a small change cheap."""
        known = self._spelled.get(series, {})
        new = "".join(f"{line}\n" for lines in groups.values() if lines not in known for line in lines)
        parsed = defaultdict(list)
        if new:
            command = [*self._command(_OFCTL), *_OPTIONS, "diff-flows", "/dev/null", "/dev/stdin"]
            for line in output_of(command, "parse flows", new, fine=[_DIFFERENT]).splitlines():
                flow = _flow(line)
                parsed[flow.cookie].append(flow)
            if not parsed:
                raise CommandError(
                    "ovs-ofctl did not get its standard input. Set deployment, or add -i in ovs_ofctl_command."
                )
        flows = {cookie: known.get(lines) or parsed[cookie] for cookie, lines in groups.items()}
        self._spelled[series] = {groups[cookie]: group for cookie, group in flows.items()}
        return flows

    def write(self, bridge: str, lines: Iterable[str]) -> None:
        """All or nothing."""
        text = "".join(f"{line}\n" for line in lines)
        if text:
            self.forget(bridge)
            self._on(bridge, "write", "--bundle", "add-flows", self._target(bridge), "-", given=text)

    def monitor_command(self, bridge: str, protocols: Sequence[str], table: int | None = None) -> list[str]:
        # Before OVS 3.0, only OpenFlow 1.0 can watch flows.
        version = "OpenFlow10" if not protocols or "OpenFlow10" in protocols else "OpenFlow13"
        watch = "watch:!initial,!actions" + ("" if table is None else f",table={table}")
        options = [f"--protocols={version}", "--no-names", "--unixctl=none", "--verbose=syslog:off"]
        return [*self._command(_OFCTL, lasting=True), *options, "monitor", self._target(bridge), watch]

    def trace(self, bridge: str, packet: str) -> str:
        """What the switch would do with such a packet. Nothing is sent, and nothing is learnt."""
        folder = Path(self._host.run_dir)
        try:
            # ovs-appctl would check the process ID, which means nothing outside a container.
            target = [f"--target={folder}/ovs-vswitchd.{int((folder / 'ovs-vswitchd.pid').read_text())}.ctl"]
        except (OSError, ValueError):
            target = []
        command = [*self._command(_APPCTL), *target, "ofproto/trace", bridge, packet]
        return output_of(command, f"trace a packet on {bridge}")

    def _command(self, program: str, *, lasting: bool = False) -> Sequence[str]:
        """Kolla's container goes before a program of the host, which there is often a wrapper that drops the input."""
        given = self._host.ofctl if program == _OFCTL else self._host.appctl
        if self._host.deployment is not Deployment.KOLLA or list(given) != [program]:
            return given
        if self._container:
            return self._container.command(program, lasting=lasting)
        if not find_program(program):
            raise CommandError(
                f"The host has no {program}, and neither Docker nor Podman has the container {_KOLLA_CONTAINERS[0]}. "
                f"Run kolla-ansible deploy --tags openvswitch, or set {program.replace('-', '_')}_command."
            )
        return given

    @cached_property
    def _container(self) -> Container | None:
        container = find_container(_KOLLA_CONTAINERS)
        if container and not container.is_running:
            unit = f"kolla-{container.name}-container.service"
            raise CommandError(f"The container {container.name} of {container.engine} does not run. Start {unit}.")
        return container

    def _target(self, bridge: str) -> str:
        return f"unix:{self._host.run_dir}/{bridge}.mgmt"

    def _on(self, bridge: str, verb: str, *words: str, given: str = "") -> str:
        try:
            return output_of([*self._command(_OFCTL), *_OPTIONS, *words], f"{verb} the flows of {bridge}", given)
        except CommandError as error:
            fix = " Check that ovs-vswitchd runs, that the bridge allows OpenFlow13, and ovs_run_dir."
            raise CommandError(f"{error}{fix if error.complaint else ''}") from None


def _flow(line: str) -> Flow:
    found = _SPELLED.fullmatch(line)
    if not found:
        raise CommandError(f"ovs-ofctl printed a flow in an unknown form: {line[:200]}. Check ovs_ofctl_command.")
    table, match, cookie, timeouts, actions = found.groups()
    return Flow(int(table or 0), match, int(cookie or "0", 16), timeouts, actions)
