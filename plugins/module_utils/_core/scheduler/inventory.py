"""Read a cloud's hosts in a few listings, and join them to what was read on the hosts themselves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from ..cloud import Cloud
from ..errors import CloudError, InputError
from ..services.nova_aggregates import Aggregate, NovaAggregates
from ..services.nova_hosts import NovaHosts
from ..values import as_integer, as_text, shown
from .hardware.api import parse_hardware
from .model import Fleet, Host, Reading, Service
from .settings import Settings

Listed = TypeVar("Listed")
Listing = Sequence[Mapping[str, Any]]


class Readings:
    """The option `hosts`. Nova and an inventory often disagree on whether a name has its domain."""

    def __init__(self, given: Mapping[str, Any] | None) -> None:
        self._by_node: dict[str, Reading] = {}
        self._by_service: dict[str, Reading] = {}
        self._failed: dict[str, Reading] = {}
        for name, result in (given or {}).items():
            if not isinstance(result, (Mapping, type(None))):
                raise InputError(
                    f"hosts: {name} is {shown(result)}. Give results of compute_host_info, by inventory name."
                )
            if result and "cells" in result and not result.get("failed"):
                reading = _reading(name, result)
                self._by_node[str(result.get("node") or name).lower()] = reading
                self._by_service[str(result.get("host") or name).lower()] = reading
            else:
                self._failed[_short(name)] = Reading(failure=_failure(result or {}))

    def of(self, node: str, service_host: str) -> Reading:
        found = self._by_node.get(node.lower()) or self._by_service.get(service_host.lower())
        return found or self._failed.get(_short(node)) or self._failed.get(_short(service_host)) or Reading()


def read_fleet(cloud: Cloud, providers: Listing, readings: Readings, settings: Settings) -> Fleet:
    """What Nova will not show becomes a gap, so that Placement's part of the answer is still given."""
    gaps: list[str] = []

    def attempt(read: Callable[[], Listed], unknown: str) -> Listed | None:
        try:
            return read()
        except CloudError as error:
            gaps.append(f"{unknown} {error}")
            return None

    nova = attempt(lambda: NovaHosts(cloud), "Only Placement was asked.")
    services = hypervisors = aggregates = None
    if nova:
        services = attempt(nova.services, "It is not known which hosts are up.")
        hypervisors = attempt(nova.hypervisors, "It is not known which providers are Nova's hosts.")
        aggregates = attempt(lambda: NovaAggregates(cloud).all(), "Zones and aggregates were not checked.")
    default_zone = _default_zone(services or (), aggregates) or settings.default_availability_zone
    return Fleet(hosts_in(providers, services, hypervisors, readings), aggregates, default_zone, gaps)


def hosts_in(
    providers: Listing, services: Listing | None, hypervisors: Listing | None, read: Readings
) -> Iterator[Host]:
    states = {one["host"]: _service(one) for one in services or ()}
    names = {one["uuid"]: one["name"] for one in providers if not one.get("parent_provider_uuid")}
    for one in hypervisors or ():
        name, service_host = names.pop(one["id"], one["hypervisor_hostname"]), one["service"]["host"]
        yield Host(name, one["id"], service_host, states.get(service_host), one, read.of(name, service_host))
    by_short_name = defaultdict(list)
    for name in states:
        by_short_name[_short(name)].append(name)
    for uuid, name in names.items():
        alike = [name] if name in states else by_short_name[_short(name)]
        service_host = alike[0] if len(alike) == 1 else name
        state = states.get(service_host)
        if hypervisors is None or (state and state.is_cell_down):
            yield Host(name, uuid, service_host, state, None, read.of(name, service_host))


def _service(body: Mapping[str, Any]) -> Service:
    return Service(
        is_up=body.get("state") == "up",
        is_disabled=body["status"] == "disabled",
        disabled_reason=" ".join((body.get("disabled_reason") or "").split()),
        is_forced_down=bool(body.get("forced_down")),
        is_cell_down=body["status"] == "UNKNOWN",
    )


def _default_zone(services: Listing, aggregates: Sequence[Aggregate] | None) -> str | None:
    """Nova shows it for each host that no aggregate puts into a zone."""
    zoned = {host for aggregate in aggregates or () if aggregate.zone for host in aggregate.hosts}
    return next((one["zone"] for one in services if one.get("zone") and one["host"] not in zoned), None)


def _reading(name: str, result: Mapping[str, Any]) -> Reading:
    kinds, gaps = result.get("supported_instances") or [], result.get("unread") or []
    try:
        hardware = parse_hardware({**result, "cells": result["cells"] or []})
        if not all(isinstance(one, list) for one in (gaps, kinds, *(kinds if isinstance(kinds, list) else ()))):
            raise InputError("unread or supported_instances is no list. Give what compute_host_info returned.")
    except InputError as error:
        raise InputError(f"hosts: {name}: {error}", key="hosts") from None
    return Reading(
        hardware,
        result["cells"] is not None,
        tuple(tuple(map(str, one)) for one in kinds) if kinds else None,
        as_integer(result.get("used_memory_mb")),
        tuple(as_text(one) or "" for one in gaps),
    )


def _failure(result: Mapping[str, Any]) -> str:
    if result.get("unreachable"):
        return "could not be reached"
    return "could not be read" if result.get("failed") else Reading().failure


def _short(name: str) -> str:
    return name.lower().partition(".")[0]
