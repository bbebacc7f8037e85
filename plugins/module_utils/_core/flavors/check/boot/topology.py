"""Sockets, cores and threads."""

from __future__ import annotations

import math
from functools import lru_cache

from ....codes import Code
from .guest import Guest

_WANTED = ("hw:cpu_sockets", "hw:cpu_cores", "hw:cpu_threads")
_LIMITS = ("hw:cpu_max_sockets", "hw:cpu_max_cores", "hw:cpu_max_threads")
_UNLIMITED = 65536

Layout = tuple[int, ...]  # sockets, cores, threads; 0 where nothing is asked for


def check_topology(guest: Guest) -> None:
    limits = tuple(_limit(guest, key) for key in _LIMITS)
    stated = tuple(int(guest.specs.get(key, 0)) for key in _WANTED)
    from_image = tuple(int(guest.twin(key) or 0) for key in _WANTED) if guest.image else ()
    for key, number, limit in zip(_WANTED, from_image, limits):
        if number > limit:
            cause = f"the image's {key.replace(':', '_')}={number} is above the limit of {limit}"
            guest.refuse_image(key, cause, "Raise the limit, or lower the image's number.")
    if not guest.vcpus:
        return
    # One number above its limit makes Nova drop all three.
    too_high = [key for key, number, limit in zip(_WANTED, stated, limits) if number > limit]
    best = best_layout(guest.vcpus, (0, 0, 0) if too_high else stated, limits)
    if best is None:
        key = next((key for key in _LIMITS if guest.either(key)), _LIMITS[0])
        cause = "no layout within {} sockets, {} cores and {} threads makes {} vCPUs".format(*limits, guest.vcpus)
        guest.refuse(Code.CPU_TOPOLOGY, key, cause, "Raise or remove a hw:cpu_max_* limit.")
        return
    missed = [key for key, number, given in zip(_WANTED, stated, best) if number and number != given]
    if missed and not any(from_image):
        asked = ", ".join(guest.setting(key) for key in _WANTED if key in guest.specs)
        why, fix = (
            (f"{too_high[0]} is above its limit", "Lower it, or raise the limit.")
            if too_high
            else (f"that cannot make {guest.vcpus} vCPUs", "Make sockets x cores x threads equal vcpus.")
        )
        gets = "{} x {} x {}".format(*best)
        text = f"the flavor asks for {asked}, but {why}, so the guest gets {gets} (sockets, cores, threads). {fix}"
        guest.warn(Code.TOPOLOGY_IGNORED, (too_high or missed)[0], text)


def _limit(guest: Guest, key: str) -> int:
    stated, from_image = int(guest.specs.get(key, 0)), int(guest.twin(key) or 0)
    if stated and from_image > stated:
        guest.conflict(key)
    return from_image or stated or _UNLIMITED


@lru_cache(maxsize=4096)
def best_layout(vcpus: int, wanted: Layout, limits: Layout) -> Layout | None:
    """Nova's choice: the most wishes met, then the fewest threads, then the most sockets."""
    low = [number for number in range(1, math.isqrt(vcpus) + 1) if vcpus % number == 0]
    divisors = {*low, *(vcpus // number for number in low)}
    layouts = [
        (sockets, cores, vcpus // sockets // cores)
        for sockets in divisors
        if sockets <= limits[0]
        for cores in divisors
        if cores <= limits[1] and vcpus // sockets % cores == 0 and vcpus // sockets // cores <= limits[2]
    ]
    return max(layouts, key=lambda one: (sum(a == b for a, b in zip(one, wanted)), -one[2], one[0]), default=None)
