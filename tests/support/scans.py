"""Made-up scans of a simulated host, for the tests of its modules that need no Placement."""

from . import core
from .devices import CLASS
from .modules import Failure, call_module, codes

ADDRESS, OTHER = "0000:8a:00.0", "0000:8b:00.0"
FIRST, SECOND = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"


def device(state, generation, uuid=FIRST, minute=None, address=ADDRESS, **more):
    place = {"provider": f"compute1_{address.upper()}", "host": "compute1", "address": address}
    when = f"2026-01-01T00:{generation if minute is None else minute:02}:00Z"
    return {**place, "uuid": uuid, "resource_class": CLASS, "generation": generation, "state": state} | {
        "surveyed_at": when,
        **more,
    }


def clean(host, *devices, **options):
    return outcome("device_clean", devices=list(devices), **host.options(**options))


def pool_of(*devices, shared=(), aggregates=(), **release):
    """As one_time_pool returns it."""
    parsed, _ = core("one_time_use.parse.devices").parse_devices(devices)
    model, providers = core("one_time_use.model.pool"), {one.provider: one.uuid for one in parsed}
    return model.packed(model.Pool(parsed, providers, aggregates, False, shared, **release))


def tend(host, *devices, shared=(), aggregates=(), **options):
    """A turn of one_time_host, on a pool that has just these devices."""
    pool = pool_of(*devices, shared=shared, aggregates=aggregates)
    places = {"nova_conf": str(host.root / "etc/nova.conf")}
    return outcome("one_time_host", pool=pool, **host.options(**places | options))


def outcome(module, **options):
    try:
        return call_module(module, **options)
    except Failure as failure:
        return {**failure.result, "failed": str(failure)}


def verdict(result):
    return [key for key in ("release", "burn", "failed") if result.get(key)] + codes(result["findings"])
