"""A device returns to the pool only clean, and none is erased under its user, in any order of events."""

import functools
import random

import pytest

from tests.support import core
from tests.support.devices import CLASS
from tests.support.sweeps import sweep
from tests.support.turns import Turns

from .world import World

INTERLEAVINGS = sweep(15, 200, "INTERLEAVINGS")
MOVES = ("stay", "rebuild", "evacuate", "cold migration", "live migration", "revert")


@pytest.fixture
def world(providers, tmp_path, monkeypatch):
    """Each request, lock, write of a record and cleaning step is a point where another actor can come first."""
    turns, api, records = Turns(), core("one_time_use.placement.api"), core("one_time_use.host.records")
    placement = api.Placement(api.Cloud(core("options").Connection(cloud="lab")))  # one login for all runs
    monkeypatch.setattr(api, "Cloud", lambda options: None)
    monkeypatch.setattr(api, "Placement", lambda cloud: placement)
    monkeypatch.setattr(records, "LOCK_WAIT", 0)
    made = World(providers, tmp_path, turns)

    def pause_before(owner, name, afterwards=lambda *arguments: None):
        real = getattr(owner, name)

        def paused(*arguments, **options):
            turns.step(name)
            answer = real(*arguments, **options)
            afterwards(*arguments)
            return answer

        monkeypatch.setattr(owner, name, paused)

    def wrote(placement, provider, inventories):
        if inventories.content[CLASS]["reserved"] == 0:
            made.released(provider)

    def cleaned(steps, work):
        if steps and work.steps:
            made.erasing(work.device.root)

    for name in ("providers", "read"):
        pause_before(type(placement), name)
    for name in ("locked", "write", "add_to_history"):
        pause_before(records.Records, name)
    pause_before(type(placement), "write_inventories", wrote)
    pause_before(core("one_time_use.host.apply.procedure"), "_run", cleaned)
    yield made
    made.end()


def interleave(world, seed):
    dice, turns = random.Random(seed), world.turns
    turns.log.clear()
    main, other = dice.sample(world.slots, 2)
    move = dice.choice(MOVES)
    first = turns.add("tenant", functools.partial(world.serve, main, other, move))
    for _ in range(dice.choice((2, 4, 99, 99, 99))):
        if not first.done:
            turns.advance(first)
    moved = dice.choice([slot for slot in world.slots if slot.dirty] or [main])
    cleaners = [turns.add(f"cleaner {n}", functools.partial(world.reclaim, moved, dice.random() > 0.1)) for n in "12"]
    turns.add("next tenant", functools.partial(world.serve, moved, None, "stay"))
    for meddle in dice.sample([world.release_by_hand, world.recreate, world.toggle_hold], dice.choice((0, 0, 1, 2))):
        turns.add(meddle.__name__, functools.partial(meddle, moved))
    victim, steps_left = dice.choice([*cleaners, None]), dice.randint(1, 22)
    while turns.waiting:
        # Cleaners go in bursts, so that one can fall a whole cycle behind the other.
        actor = dice.choices(turns.waiting, [3 if one in cleaners else 1 for one in turns.waiting])[0]
        for _ in range(dice.choice((1, 2, 5, 25))):
            steps_left -= actor is victim
            if actor is victim and not steps_left and not actor.done:
                world.seen["killed"] += 1
                turns.kill(actor)
            elif not actor.done:
                turns.advance(actor)
    for slot in world.slots:
        if slot.dirty or slot.held_since or (slot is moved and world.providers.reserved(slot.provider)):
            world.settle(slot)


def test_no_interleaving_leaks(world):
    for seed in range(INTERLEAVINGS):
        interleave(world, seed)
        assert not world.breaches, "\n".join([f"seed {seed}", *world.turns.log])
    moves = [f"{move} done" for move in MOVES[2:]]
    upsets = ["rebuild", "killed", "recreated", "released by hand", "hold", "cleaning-failed", "exposed-device"]
    races = ["stale-generation", "outdated-survey", "device-locked", "unproven-device", "device-held"]
    missed = [event for event in (*moves, *upsets, *races) if not world.seen[event]]
    assert len(missed) <= (0 if INTERLEAVINGS >= 200 else 6), missed


@pytest.mark.parametrize(
    ("module", "name", "faulty"),
    [
        ("host.plan", "was_cleaned_at", lambda record, uuid, generation: record.cleaning is not None),
        ("host.plan", "_judge_free", lambda device, record: core("one_time_use.host.plan").Verdict.PROVEN),
    ],
)
def test_the_interleavings_notice_a_broken_rule(world, monkeypatch, module, name, faulty):
    monkeypatch.setattr(core(f"one_time_use.{module}"), name, faulty)
    assert any(interleave(world, seed) or world.breaches for seed in range(200))
