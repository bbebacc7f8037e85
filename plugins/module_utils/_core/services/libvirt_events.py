"""Follow libvirt's running domains through its events, across restarts of the daemon."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from .libvirt import Domain, Libvirt, LibvirtError, binding, trying_to

FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 5
PATIENCE_SECONDS = 10
_EVENTS = ("LIFECYCLE", "METADATA_CHANGE", "DEVICE_ADDED", "DEVICE_REMOVED")


class Reading(NamedTuple):
    """One domain. With neither `xml` nor `failure`, it does not run."""

    uuid: str
    name: str
    xml: str | None
    failure: str | None = None


def read_running(libvirt: Libvirt) -> list[Reading]:
    return [_read(libvirt, domain, listed_as_running=True) for domain in libvirt.domains(only_running=True)]


def _read(libvirt: Libvirt, domain: Domain, *, listed_as_running: bool = False) -> Reading:
    try:
        with trying_to(f"read the domain {domain.name}"):
            runs = listed_as_running or domain.handle.isActive()
        return Reading(domain.uuid, domain.name, domain.xml() if runs else None)
    except LibvirtError as error:
        if error.code == binding().VIR_ERR_NO_DOMAIN:
            return Reading(domain.uuid, domain.name, None)
        if not libvirt.connection.isAlive():
            raise
        return Reading(domain.uuid, domain.name, None, str(error))


class Follower:
    """From a thread of its own it calls `take(readings, is_everything)`, and then `wake`.

    It returns once the first attempt to read everything is over, so that nobody takes "not yet" for "no domain".
    """

    def __init__(self, uri: str, take: Callable[[Iterable[Reading], bool], None], wake: Callable[[], None]) -> None:
        _start_event_loop()
        self.connected = False
        self._uri, self._take, self._wake = uri, take, wake
        self._news = threading.Condition()
        self._changed: dict[str, Domain] = {}
        self._lost = False
        self._closing, self._tried = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="libvirt follower", daemon=True)
        self._thread.start()
        self._tried.wait(PATIENCE_SECONDS)

    def close(self) -> None:
        with self._news:
            self._closing.set()
            self._news.notify()
        self._thread.join(PATIENCE_SECONDS)

    def _run(self) -> None:
        pause = FIRST_PAUSE_SECONDS
        while not self._closing.is_set():
            try:
                with suppress(LibvirtError), Libvirt(self._uri) as libvirt:
                    self._follow(libvirt)
            finally:
                was_connected, self.connected = self.connected, False
                self._tried.set()
            if was_connected and not self._closing.is_set():
                self._wake()
            pause = FIRST_PAUSE_SECONDS if was_connected else min(2 * pause, LONGEST_PAUSE_SECONDS)
            self._closing.wait(pause)

    def _follow(self, libvirt: Libvirt) -> None:
        module, connection = binding(), libvirt.connection
        with self._news:
            self._changed, self._lost = {}, False
        subscriptions = []
        try:
            # Before the first read, so that no change falls between the two.
            with trying_to(f"follow the events of {self._uri}"):
                connection.registerCloseCallback(self._on_close, None)
                for event in _EVENTS:
                    number = getattr(module, f"VIR_DOMAIN_EVENT_ID_{event}")
                    subscriptions.append(connection.domainEventRegisterAny(None, number, self._on_event, None))
            with suppress(module.libvirtError):  # a driver without a daemon has no keepalive
                connection.setKeepAlive(PATIENCE_SECONDS, 2)
            self._take_turns(libvirt)
        finally:
            # Each callback holds the connection open.
            with suppress(module.libvirtError):
                connection.unregisterCloseCallback()
            for subscription in subscriptions:
                with suppress(module.libvirtError):
                    connection.domainEventDeregisterAny(subscription)

    def _take_turns(self, libvirt: Libvirt) -> None:
        readings = read_running(libvirt)
        self._take(readings, True)
        self.connected = True
        self._tried.set()
        while not self._closing.is_set():
            self._wake()
            failed = any(reading.failure for reading in readings)
            with self._news:
                self._news.wait_for(self._has_news, LONGEST_PAUSE_SECONDS if failed else None)
                changed, self._changed = self._changed, {}
            if self._lost or self._closing.is_set():
                return
            # No event comes when a domain that could not be read can be read again.
            readings = read_running(libvirt) if failed else [_read(libvirt, domain) for domain in changed.values()]
            self._take(readings, failed)

    def _has_news(self) -> bool:
        return bool(self._changed) or self._lost or self._closing.is_set()

    def _on_event(self, _: Any, handle: Any, *details: Any) -> None:
        """In the event loop's thread, which must never wait for the daemon."""
        domain = Domain(handle)
        with self._news:
            self._changed[domain.uuid] = domain
            self._news.notify()

    def _on_close(self, *details: Any) -> None:
        with self._news:
            self._lost = True
            self._news.notify()


@cache
def _start_event_loop() -> None:
    """libvirt has one loop for a whole process, and no way to end it. It sleeps while nothing happens."""
    module = binding()
    module.virEventRegisterDefaultImpl()

    def run() -> None:
        while True:
            module.virEventRunDefaultImpl()

    threading.Thread(target=run, name="libvirt events", daemon=True).start()
