"""Keep a host's metadata datapath as its stored settings say, at boot and after every change."""

from __future__ import annotations

import argparse
import logging
import os
import signal
import time
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ..errors import MissingLibraryError, RackwrightError
from ..findings import listed
from . import store
from .apply.converge import Datapath
from .domains import DomainWatch
from .model import META_NETWORK6, Claims
from .options import DEFAULT_STATE_DIR, DatapathOptions
from .ovsdb import Switch
from .plan.flows import LINK_LOCALS, SHARED_COOKIE
from .watching import Backoff, Monitor, Wakeup

# Without a lease there is nothing to renew, and a slow round still finds what no event has told.
_ROUND_WITHOUT_LEASE = 300
# One plug is several events. A moment's wait makes one pass of them.
_SETTLE = 0.02
_META_PREFIX6 = str(META_NETWORK6.network_address)

_log = logging.getLogger("metadata-reconciler")


class Session:
    """The connections and monitors that belong to one version of the settings."""

    def __init__(self, options: DatapathOptions, folder: Path, wakeup: Wakeup) -> None:
        self.options, self.settings = options, store.settings_of(options, folder)
        self.renew_at, self._libvirt_has_answered = 0.0, False
        settings, host = self.settings, self.settings.host
        with ExitStack() as opened:
            self.datapath = Datapath(settings, opened.enter_context(Switch(host, wakeup.set)))
            self._domains = DomainWatch(settings.libvirt_uri, wakeup.set) if settings.ports is None else None
            if self._domains:
                opened.callback(self._domains.close)
            integration = self.datapath.switch.bridges().get(host.integration_bridge)
            protocols = integration.columns["protocols"] if integration else []
            monitor = self.datapath.ofctl.monitor_command
            tap, ip = settings.provider.tap, [*host.ip, "-oneline"]
            self._monitors = []
            for argv, matters in (
                (
                    monitor(host.integration_bridge, protocols, table=0),
                    partial(self._heard_on, host.integration_bridge),
                ),
                (monitor(settings.metadata_bridge, []), partial(self._heard_on, settings.metadata_bridge)),
                ([*ip, "monitor", "link", "address"], lambda line: tap in line),
                ([*ip, "-6", "monitor", "neigh"], lambda line: tap in line and _META_PREFIX6 in line),
            ):
                self._monitors.append(Monitor(argv, matters, wakeup))
                opened.callback(self._monitors[-1].close)
            self.close = opened.pop_all().close

    def make_pass(self) -> list[str]:
        """What is wrong afterwards."""
        began, claims = time.monotonic(), self._claims()
        renew = began >= self.renew_at
        if renew:  # in case a monitor has missed something
            self.datapath.ofctl.forget(self.settings.host.integration_bridge, self.settings.metadata_bridge)
        plan = self.datapath.plan(claims)
        self.datapath.apply(plan, claims, renew=renew)
        if renew:
            self.renew_at = began + (self.settings.lease / 3 or _ROUND_WITHOUT_LEASE)
        if plan.changes:
            _log.info("Changed %s. Serving %d.", listed(sorted(one.name for one in plan.changes)), len(plan.served))
        problems = [f"{one.message} [{one.code.label}]" for one in plan.findings]
        if self._domains and claims.outdated:
            problems.append(f"libvirt does not answer at {self.settings.libvirt_uri}, so no new port is served.")
        return problems + [monitor.problem for monitor in self._monitors if monitor.problem]

    def _heard_on(self, bridge: str, line: str) -> bool:
        """A renewal is reported as an add, and needs no pass of its own."""
        renewal = f"event=ADDED table=0 hard_timeout={self.settings.lease} cookie={SHARED_COOKIE >> 32:#x}"
        if not _tells_of_flows(line):
            return False
        self.datapath.ofctl.forget(bridge)
        return renewal not in line

    def _claims(self) -> Claims:
        if self._domains is None:
            return self.settings.listed_claims
        connected = self._domains.connected
        self._libvirt_has_answered |= connected
        if not self._libvirt_has_answered:
            return self.datapath.claims_in_service()
        return Claims(*self._domains.claims(), from_domains=True, outdated=not connected)


class Reconciler:
    def __init__(self, folder: Path) -> None:
        self._folder, self._wakeup, self._backoff = folder, Wakeup(), Backoff()
        self._session: Session | None = None
        self._logged: set[str] = set()
        self._stopping = False

    def stop_at_signals(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self.stop)
        self._wakeup.set_by_signals()

    def stop(self, *_: object) -> None:
        """haproxy and the flows stay, so that the service goes on until the lease ends."""
        self._stopping = True
        self._wakeup.set()

    def run(self) -> None:
        try:
            while True:
                self._wakeup.clear()  # first, or it could swallow the wakeup of a stop that came just now
                if self._stopping:
                    return
                try:
                    self._round()
                except MissingLibraryError:
                    raise
                except RackwrightError as error:
                    self._log_new([str(error)])
                    time.sleep(self._backoff.pause())
        finally:
            self._forget()

    def _round(self) -> None:
        with store.locked(self._folder):
            options = store.load(self._folder)
            if options is None:
                _log.info("The datapath has been removed.")
                self.stop()
                return
            if self._session is None or self._session.options != options:
                self._forget()
                self._session = Session(options, self._folder, self._wakeup)
            self._log_new(self._session.make_pass())
            haproxy = self._session.datapath.proxy.exit_handle()
        if haproxy is None:
            raise RackwrightError("haproxy has ended just after its start. See its log.")
        self._backoff.reset()
        self._wakeup.wait(max(self._session.renew_at - time.monotonic(), 0), [haproxy])
        os.close(haproxy)
        time.sleep(_SETTLE)

    def _forget(self) -> None:
        if self._session:
            self._session.close()
            self._session = None

    def _log_new(self, problems: Iterable[str]) -> None:
        """Each once, for as long as it lasts."""
        present = set(problems)
        for problem in sorted(present - self._logged):
            _log.warning(problem)
        self._logged = present


def _tells_of_flows(line: str) -> bool:
    """A reply's bare heading is the first thing that a new monitor prints: from then on it misses nothing."""
    if "event=" in line:
        return f" table={LINK_LOCALS} " not in line  # guests make those
    return "MONITOR" in line and "(xid=0x0)" not in line


def main() -> int:
    parser = argparse.ArgumentParser("metadata-reconciler", description=__doc__)
    parser.add_argument("--state-dir", type=Path, default=Path(DEFAULT_STATE_DIR), help="default: %(default)s")
    folder = parser.parse_args().state_dir
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    try:
        with store.locked(folder):
            if store.load(folder) is None:
                raise RackwrightError(f"{folder} has no settings. Run metadata_datapath first, or give --state-dir.")
            if store.claim_reconciler(folder) is None:
                raise RackwrightError(f"Another reconciler works on {folder}. Stop that one first.")
        reconciler = Reconciler(folder)
        reconciler.stop_at_signals()
        reconciler.run()
    except RackwrightError as error:
        _log.error(str(error))
        return 1
    return 0
