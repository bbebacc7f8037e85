"""Keep one haproxy running with the wanted configuration and identities."""

from __future__ import annotations

import dataclasses
import os
import re
import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...commands import CommandError, output_of
from ...errors import InputError, RackwrightError
from ...plan import PartChange
from ..model import SERVICE_PORT, Identity, Provider, ProxySettings
from . import certificates, files, hosts_file, processes
from .configuration import CLIENT_FILE, CONFIG_FILE, CONTROL_SOCKET, MAP_FILE, SYSTEM_CAS, Installed, render
from .control import ANSWER_SECONDS, Control, ControlError, control_of
from .files import STAMP_FILE, Stamp
from .identities import Entries, Signer, as_text, differences, identity_in, withdraws

PROCESS = "haproxy"
LIVE_MAP = "haproxy identities"
# What a replaced haproxy gets to finish its requests, when an identity that it knows is withdrawn.
GRACE_SECONDS = 0.5
OLDEST = (2, 4)  # the first that can replace a map in one step

_RUNNING, _OUTDATED = {"state": "running"}, {"state": "running with another configuration or certificate"}
_FIRST_ALERT = re.compile(r"\[ALERT\] \(\d+\) : (.+?)\.?(?= \[[A-Z]+\]|$)")
_VERSION = re.compile(r"HA-?Proxy version (\d+)\.(\d+)(?:\.(\d+))?")
_NO_LISTENER = 2  # the exit status for a sound configuration that serves nothing
_render = lru_cache(maxsize=4)(render)


class FoundProxy(NamedTuple):
    signer: Signer
    setup: Mapping[str, bytes | None]  # as it follows from the host's certificates and /etc/hosts
    stamp: Stamp
    stored: files.Stored
    running: Stamp | None
    live: Entries

    def changes_for(self, identities: Mapping[str, Identity]) -> list[PartChange]:
        entries = self.signer.entries(identities)
        changes = list(files.changes(self.stored, {**self.setup, MAP_FILE: as_text(entries).encode()}))
        if self.running is None:
            changes.append(PartChange(PROCESS, {}, _RUNNING))
        elif self.running.digest != self.stamp.digest or any(change.name in self.setup for change in changes):
            changes.append(PartChange(PROCESS, _OUTDATED, _RUNNING))
        elif self.running.listeners != self.stamp.listeners:
            changes.append(PartChange(PROCESS, {"state": "listening on a tap device that is gone"}, _RUNNING))
        if self.live != entries:
            before, after = differences(self.live, entries)
            changes.append(PartChange(LIVE_MAP, {"served": before} if self.running else {}, {"served": after}))
        return changes


class Proxy:
    def __init__(self, settings: ProxySettings, provider: Provider, folder: Path, command: Sequence[str]) -> None:
        self._settings, self._provider, self._command = settings, provider, list(command)
        self._folder = _canonical(folder)
        self._signer, self._installed = Signer(settings.secret, provider), Installed()

    def preflight(self) -> None:
        """It writes nothing, so haproxy checks the configuration without the two files that we would make for it."""
        settings, self._installed = self._settings, self._look_up()
        if () < self._installed.version < OLDEST:
            version = ".".join(map(str, self._installed.version))
            raise RackwrightError(f"haproxy is of version {version}. Install 2.4 or later, or set haproxy_command.")
        if settings.tls:
            certificates.context_of(settings.tls)
            if settings.tls.key:
                settings = dataclasses.replace(settings, tls=settings.tls._replace(cert="", key=""))
        config = _render(settings, self._provider, self._installed, hosts_file.address_of(settings.host), os.devnull)
        self._run("check haproxy's configuration", ["-c", "-f", "/dev/stdin"], config)

    def read(self, tap_index: int | None) -> FoundProxy:
        try:
            setup, stamp = self._setup(tap_index)
        except InputError:  # a lost certificate must not hold up a withdrawal: apply() names it afterwards
            setup, stamp = {}, Stamp.of([], self._provider, tap_index)
        with control_of(self._folder) as control:
            running, live = (Stamp.parse(control.stamp), control.entries()) if control else (None, {})
        return FoundProxy(self._signer, setup, stamp, files.read(self._folder, [*setup, MAP_FILE]), running, live)

    def apply(self, identities: Mapping[str, Identity], tap_index: int | None) -> None:
        """The identities come first, so that nothing which fails later leaves a withdrawn one in service."""
        entries = self._signer.entries(identities)
        with control_of(self._folder) as running:
            if running:
                self._update(running, entries)
            else:
                processes.end(self._folder)  # one that we cannot talk to would go on serving its old map
            files.write(self._folder, {MAP_FILE: as_text(entries).encode()})
            if tap_index is None:
                raise RackwrightError(f"haproxy cannot listen, because {self._provider.tap} does not exist. Run again.")
            wanted, stamp = self._setup(tap_index)
            edited = any(files.changes(files.read(self._folder, wanted), wanted))
            if not running or Stamp.parse(running.stamp) != stamp or edited:
                self.preflight()
                files.write(self._folder, {**wanted, STAMP_FILE: stamp.as_file()})
                self._start(running, stamp, entries)

    def served(self) -> dict[str, Identity] | None:
        with control_of(self._folder) as control:
            if control is None:
                return None
            found = {address: identity_in(value) for address, value in control.entries().items() if ":" not in address}
        return {address: identity for address, identity in found.items() if identity}

    def serves(self, identities: Mapping[str, Identity], tap_index: int | None) -> bool:
        """Whether exactly these are served on this tap, with whatever configuration."""
        now, entries = self.read(tap_index), self._signer.entries(identities)
        return now.running is not None and now.running.listeners == now.stamp.listeners and now.live == entries

    def runs(self) -> bool:
        """Also one that hangs."""
        with control_of(self._folder) as control:
            return control is not None or bool(processes.running_in(self._folder))

    def counters(self) -> dict[str, dict[str, str]] | None:
        with control_of(self._folder) as control:
            return control.counters() if control else None

    def exit_handle(self) -> int | None:
        with control_of(self._folder) as control:
            return processes.handle_of(control.pid) if control else None

    def _setup(self, tap_index: int | None) -> tuple[dict[str, bytes | None], Stamp]:
        """The files that haproxy reads only when it starts."""
        settings, address = self._settings, hosts_file.address_of(self._settings.host)
        stored, _ = files.read(self._folder, [CONFIG_FILE]).get(CONFIG_FILE, (b"", 0))
        # haproxy may have been upgraded since, and the module and the reconciler must not undo each other's file.
        if (
            not self._installed.version
            or stored != _render(settings, self._provider, self._installed, address).encode()
        ):
            self._installed = self._look_up()
        config = _render(settings, self._provider, self._installed, address).encode()
        pems = certificates.contents(settings.tls) if settings.tls else {}
        wanted = {CONFIG_FILE: config, CLIENT_FILE: certificates.client_bundle(pems)}
        return wanted, Stamp.of([config, *pems.values()], self._provider, tap_index)

    def _look_up(self) -> Installed:
        try:
            found = _VERSION.search(output_of([*self._command, "-v"], "ask haproxy for its version"))
        except CommandError:  # the check of the configuration names it, and it must not hold up a withdrawal
            found = None
        version = tuple(map(int, found.groups("0"))) if found else ()
        system_cas = next(filter(os.path.exists, SYSTEM_CAS), SYSTEM_CAS[0])
        has_backport = OLDEST <= version < (2, 6) and self._knows("idle-close-on-response")
        return Installed(version, system_cas, has_backport, shares_port=True)

    def _knows(self, option: str) -> bool:
        command = [*self._command, "-c", "-f", "/dev/stdin"]
        try:
            output_of(command, f"ask haproxy for {option}", f"defaults\n    option {option}\n", fine=[_NO_LISTENER])
        except CommandError:
            return False
        return True

    def _update(self, control: Control, entries: Entries) -> None:
        live = control.entries()
        if withdraws(live, entries):
            # A replaced haproxy has closed its control socket, so its map cannot follow.
            processes.end(self._folder, spare=control.pid, grace=GRACE_SECONDS)
        if live != entries:
            control.replace_entries(entries)

    def _start(self, old: Control | None, stamp: Stamp, entries: Entries) -> None:
        words = [*processes.arguments(self._folder), "-f", STAMP_FILE]
        if old:
            # All listeners are taken over, or none. haproxy would take one that is tied to a deleted device, and
            # when a new one does not bind at once, it has the old process shut those that the two share.
            unmoved = Stamp.parse(old.stamp).listeners == stamp.listeners
            words += [*(["-x", CONTROL_SOCKET] if unmoved else []), "-sf", old.own_pid]
        self._run("reload haproxy" if old else "start haproxy", words)
        # The two share the control socket for a moment, and the next command must not go to the old one.
        deadline = time.monotonic() + ANSWER_SECONDS
        while old and old.is_serving():
            if time.monotonic() > deadline:
                processes.end(self._folder)
                raise ControlError("did not give way to its successor, so both were stopped")
            time.sleep(0.01)
        with control_of(self._folder) as control:
            if control is None or control.entries() != entries:
                raise ControlError("was started, but does not answer with its map")

    def _run(self, purpose: str, words: Sequence[str], given: str = "") -> None:
        try:
            output_of([*self._command, *words], purpose, given)
        except CommandError as error:
            raise self._explained(purpose, error) from None

    def _explained(self, purpose: str, error: CommandError) -> RackwrightError:
        for kind, name in (("user", self._settings.user), ("group", self._settings.group)):
            if f"cannot find {kind} id" in error.complaint:
                return InputError(f"haproxy_{kind}: there is no {kind} {name}. Make it, or give another.")
        if self._installed.system_cas in error.complaint and not os.path.exists(self._installed.system_cas):
            return InputError(
                "haproxy before 2.6 needs the system's CAs in one file, and this host has none. "
                "Install ca-certificates, or set auth_ca_cert."
            )
        if server := re.search(r"\[ALERT\][^[]*can't connect socket for nameserver '(.+?)'", error.complaint):
            return RackwrightError(
                f"This haproxy does not start while the host has no route to the name server {server[1]}. "
                "Take that out of /etc/resolv.conf, or put nova_metadata_host into /etc/hosts."
            )
        if "Address already in use" in error.complaint:
            return RackwrightError(
                f"haproxy cannot listen on {self._provider.gateway}:{SERVICE_PORT}, because another program does. "
                "Stop it, or bind it to its own addresses and not to all."
            )
        alert = _FIRST_ALERT.search(error.complaint)
        return CommandError(f"Could not {purpose}: {alert[1]}. Correct that, and run again.") if alert else error


def plan_removal(folder: Path) -> list[PartChange]:
    folder = _canonical(folder)
    changes = [PartChange(path.name, {"state": "present"}, {}) for path in files.present(folder)]
    return [PartChange(PROCESS, _RUNNING, {}), *changes] if processes.running_in(folder) else changes


def remove(folder: Path) -> None:
    processes.end(_canonical(folder))
    files.delete(folder)


def _canonical(folder: Path) -> Path:
    """Processes are found by the folder's name, so it must have only one."""
    return Path(os.path.realpath(folder))
