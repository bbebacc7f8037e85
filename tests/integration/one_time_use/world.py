"""Two hosts with a simulated device each, and all that can happen to them.

Placement is real, and so is all of the collection's code. Nova is not here: boots and moves are replayed as the
Placement calls that it makes. The world knows who really holds each device and what is on it.
"""

import contextlib
import uuid
from collections import Counter
from dataclasses import dataclass

from tests.support import sysfs
from tests.support.devices import SimulatedHost
from tests.support.modules import Failure, call_module

ADDRESS = "0000:8a:00.0"
HOLD = str(uuid.UUID(int=1))


@dataclass
class Slot:
    host: SimulatedHost
    provider: str
    consumer: str | None = None
    held_since: int | None = None
    # When someone else last freed it. Until a whole run has followed, the docs promise only that no guest is erased.
    unguarded_since: int | None = None

    @property
    def dirty(self):
        return self.host.content(ADDRESS).read_text() != "blank"


class World:
    def __init__(self, providers, folder, turns):
        self.providers, self.turns, self.seen, self.breaches = providers, turns, Counter(), []
        hosts = [SimulatedHost(folder / name, [ADDRESS], name) for name in ("cmp_a", "cmp_b")]
        self.slots = [Slot(host, providers.add(f"{host.name}_{ADDRESS.upper()}")) for host in hosts]
        self._began, self._clock = {}, 0
        for slot in self.slots:
            self.reclaim(slot, adopt=True)

    def require(self, holds, breach):
        if not holds:
            self.breaches.append(breach)

    def _tick(self):
        self._clock += 1
        return self._clock

    # The cleaner: the tasks of the role, in their order

    def reclaim(self, slot, wipe_works=True, **options):
        began = self._began[self.turns.current] = self._tick()
        profiles = slot.host.profiles() if wipe_works else slot.host.profiles(wipe="true")
        on_host = slot.host.options(profiles=profiles, hold_aggregates=[HOLD], compare=False, **options)
        seen = turn = self._task("one_time_host", pool=self._tend(), **on_host)
        for clean in (True, False):
            if turn["request"]:
                turn = self._task("one_time_host", pool=self._tend(turn["request"]), clean=clean, **on_host)
        if turn["request"].get("inventories"):
            self._tend(turn["request"])
        if slot.unguarded_since is not None and slot.unguarded_since < began and seen["devices"]:
            slot.unguarded_since = None

    def _tend(self, *requests):
        return self._task("one_time_pool", requests=list(requests), hold_aggregates=[HOLD])["pool"]

    def _task(self, module, **options):
        try:
            result = call_module(module, concurrency=1, **options)
        except Failure as failure:
            result = failure.result
        self.seen.update(finding["code"] for finding in result["findings"])
        return result

    # What the test sees of the cleaner

    def erasing(self, root):
        (slot,) = (one for one in self.slots if one.host.root == root)
        self.seen["erased"] += 1
        self.require(slot.consumer is None, "a device was erased under its user")
        began = self._began[self.turns.current]
        self.require(slot.held_since is None or slot.held_since > began, "a device on hold was erased")

    def released(self, provider):
        (slot,) = (one for one in self.slots if one.provider == provider)
        self.seen["released"] += 1
        self.require(not slot.dirty, "a device was released with its data")
        self.require(slot.consumer is None, "a device was released while in use")
        self.require(slot.held_since is None, "a device on hold was released")

    # Nova, replayed

    def serve(self, source, target, move):
        """One server's life."""
        if not self._claim(source):
            return
        self.seen[move] += 1
        ends = [source]
        if move == "rebuild":
            self._write(source)
        elif move != "stay":
            if move != "evacuate":
                self._hand_over(source)
            if self._claim(target):
                ends = [target, source] if move == "revert" else [source, target]
                self.seen[f"{move} done"] += 1
        for slot in ends:
            self.turns.step("deallocate")
            self.providers.deallocate(slot.consumer)
            slot.consumer = None
            for domain in slot.host.root.glob("etc/libvirt/qemu/*.xml"):
                domain.unlink()
            if move == "revert" and slot is target:
                self._hand_over(source)
                self._write(source)

    def _claim(self, slot):
        for _ in range(3):
            self.turns.step("allocate")
            if consumer := self.providers.allocate(slot.provider):
                break
        else:
            return False
        slot.consumer = consumer
        if slot.unguarded_since is None:
            # No domain is shown to the host, so that its guards cannot cover for a fault in the records.
            self.require(not slot.dirty, "a tenant got the data of another")
        else:
            sysfs.add_domain(slot.host.root, ADDRESS)
        self.turns.step("Nova burns")
        if not self.providers.reserved(slot.provider):
            self.providers.reserve(slot.provider)
        self._write(slot)
        return True

    def _write(self, slot):
        self.turns.step("the tenant writes")
        slot.host.content(ADDRESS).write_text("secret")

    def _hand_over(self, slot):
        self.turns.step("swap the consumer")
        slot.consumer = self.providers.swap(slot.consumer, slot.provider) or slot.consumer

    # Operators

    def release_by_hand(self, slot):
        if self.providers.reserved(slot.provider):
            self.seen["released by hand"] += 1
            self.providers.reserve(slot.provider, 0)
            slot.unguarded_since = self._tick()

    def recreate(self, slot):
        if slot.consumer is None and slot.held_since is None and not self._remembers_hold(slot):
            self.seen["recreated"] += 1
            self.providers.remove(slot.provider)
            slot.provider = self.providers.add(f"{slot.host.name}_{ADDRESS.upper()}")
            slot.unguarded_since = self._tick()

    def toggle_hold(self, slot):
        self.seen["hold"] += 1
        self.providers.put(slot.provider, "aggregates", [HOLD] if slot.held_since is None else [])
        slot.held_since = self._tick() if slot.held_since is None else None

    def _remembers_hold(self, slot):
        """Such a hold would rightly outlive its provider, and the device would never come back."""
        return '"held_as": null' not in (slot.host.records / f"{ADDRESS}.json").read_text()

    def settle(self, slot):
        """Left in peace, one run brings a device back, clean."""
        if slot.held_since is not None:
            self.toggle_hold(slot)
        self.reclaim(slot)
        self.require(not slot.dirty, "a device kept its data")
        self.require(not self.providers.reserved(slot.provider), "a device did not come back")

    def end(self):
        for actor in self.turns.waiting:
            with contextlib.suppress(Exception):
                self.turns.kill(actor)
