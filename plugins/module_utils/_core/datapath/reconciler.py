"""Keep a host's metadata datapath as its stored settings say, at boot and after every change."""

from __future__ import annotations

import argparse
import logging
import os
import signal
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from ..errors import MissingLibraryError, RackwrightError
from ..findings import Finding, listed
from . import store
from .apply.converge import Datapath
from .apply.removal import plan_removal, remove
from .domains import DomainWatch
from .logbook import PATIENCE_SECONDS, Logbook, log
from .metrics import REFRESH_SECONDS, Metrics
from .model import META_NETWORK6, Claims, Settings
from .options import DEFAULT_STATE_DIR, DatapathOptions
from .ovsdb import Switch
from .plan.flows import LINK_LOCALS, SHARED_COOKIE
from .proxy.service import Proxy
from .watching import Backoff, Monitor, Wakeup

# Without a lease there is nothing to renew, and a slow round still finds what no event has told.
_ROUND_WITHOUT_LEASE = 300
# No event tells that another program has let go of port 80.
_ROUND_ASIDE = 5
# One plug is several events. A moment's wait makes one pass of them.
_SETTLE = 0.02
_META_PREFIX6 = str(META_NETWORK6.network_address)


class Session:
    """The connections and monitors that belong to one version of the settings."""

    def __init__(self, settings: Settings, wakeup: Wakeup) -> None:
        self.settings, host = settings, settings.host
        self.is_aside, self._renew_at, self._libvirt_has_answered = False, 0.0, False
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

    def make_pass(self, metrics: Metrics) -> tuple[list[Finding], list[str]]:
        """What is wrong afterwards."""
        if obstacle := self.datapath.obstacle():
            self._step_aside()
            metrics.note_aside()
            return [obstacle], []
        self.is_aside = False
        began, now, claims = time.monotonic(), time.time(), self._claims()
        renew = began >= self._renew_at
        if renew:  # in case a monitor has missed something
            self.datapath.ofctl.forget(self.settings.host.integration_bridge, self.settings.metadata_bridge)
        plan = self.datapath.plan(claims)
        self.datapath.apply(plan, claims, renew=renew)
        if renew:
            self._renew_at = began + (self.settings.lease / 3 or _ROUND_WITHOUT_LEASE)
        metrics.note_pass(self.settings, plan, now if renew else None)
        if plan.changes:
            log.info("Changed %s. Serving %d.", listed(sorted(one.name for one in plan.changes)), len(plan.served))
        problems = [monitor.problem for monitor in self._monitors if monitor.problem]
        if self._domains and claims.outdated:
            problems.append(f"libvirt does not answer at {self.settings.libvirt_uri}, so no new port is served.")
        return list(plan.findings), problems

    def pause(self) -> float:
        """Until the next pass, if nothing happens."""
        longest = REFRESH_SECONDS if self.settings.metrics_file else PATIENCE_SECONDS
        return _ROUND_ASIDE if self.is_aside else min(max(self._renew_at - time.monotonic(), 0), longest)

    def _step_aside(self) -> None:
        if not self.is_aside:
            removal = plan_removal(self.settings.host, self.datapath.switch, for_good=False)
            remove(removal, self.settings.host, self.datapath.switch)
            log.warning("Stepped aside, and serving no port until the cause is gone.")
            self.is_aside, self._renew_at = True, 0.0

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
        return self._domains.claims()._replace(outdated=not connected)


class Reconciler:
    def __init__(self, folder: Path) -> None:
        self._folder, self._wakeup, self._backoff = folder, Wakeup(), Backoff()
        self._session: Session | None = None
        self._options: DatapathOptions | None = None
        self._settings: Settings | None = None
        self._logbook, self._metrics = Logbook(), Metrics()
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
                    self._metrics.failed_passes += 1
                    self._logbook.tell([], [str(error), *self._publish()])
                    time.sleep(self._backoff.pause())
        finally:
            self._publish(running=False)
            self._forget()

    def _round(self) -> None:
        with store.locked(self._folder):
            options = store.load(self._folder)
            if options is None:
                log.info("The datapath has been removed.")
                self.stop()
                return
            if self._settings is None or self._options != options:
                self._forget()
                self._options, self._settings = options, store.settings_of(options, self._folder)
            session = self._session = self._session or Session(self._settings, self._wakeup)
            findings, problems = session.make_pass(self._metrics)
            haproxy = session.datapath.proxy.exit_handle()
        if haproxy is None and not session.is_aside:
            raise RackwrightError("haproxy has ended just after its start. See its log.")
        self._logbook.tell(findings, [*problems, *self._publish()])
        self._backoff.reset()
        self._wakeup.wait(session.pause(), [] if haproxy is None else [haproxy])
        if haproxy is not None:
            os.close(haproxy)
        time.sleep(_SETTLE)

    def _publish(self, *, running: bool = True) -> list[str]:
        """What keeps it from writing the metrics, which never stops the service."""
        settings = self._settings
        if settings is None or settings.metrics_file is None:
            return []
        try:
            with store.locked(self._folder):
                if self._still_wanted():
                    proxy = Proxy(settings.proxy, settings.provider, self._folder, settings.host.haproxy)
                    self._metrics.write(settings, proxy, running=running)
        except RackwrightError as error:
            return [str(error)]
        return []

    def _still_wanted(self) -> bool:
        """The module deletes the file with the datapath, or when it gets another name. It must not come back."""
        with suppress(RackwrightError):
            stored = store.load(self._folder)
            return bool(stored and self._options and stored.metrics_file == self._options.metrics_file)
        return True

    def _forget(self) -> None:
        if self._session:
            self._session.close()
            self._session = None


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
        log.error(str(error))
        return 1
    return 0
