"""The map from a meta IP to what Nova is told. Its signatures never expire, so none is ever shown."""

from __future__ import annotations

import hmac
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ...errors import InputError
from ...values import shown
from ..model import PLAIN_ID, Identity, Provider

Entries = dict[str, str]

_VALUE = re.compile(rf"({PLAIN_ID.pattern})\|({PLAIN_ID.pattern})\|[0-9a-f]{{64}}\|([0-9a-f.:]{{2,45}})")


def signature(secret: str, instance_id: str) -> str:
    return hmac.digest(secret.encode(), instance_id.encode(), "sha256").hex()


class Signer:
    """It remembers its last ports, because the reconciler asks again at every event."""

    def __init__(self, secret: str, provider: Provider) -> None:
        self._secret, self._provider = secret, provider
        self._last: dict[tuple[str, Identity], Entries] = {}

    def entries(self, identities: Mapping[str, Identity]) -> Entries:
        self._last = {port: self._last.get(port) or self._signed(*port) for port in sorted(identities.items())}
        return {address: value for entries in self._last.values() for address, value in entries.items()}

    def _signed(self, meta_ip: str, identity: Identity) -> Entries:
        instance_id, project_id, ip = identity
        value = f"{instance_id}|{project_id}|{signature(self._secret, instance_id)}|{ip}"
        if identity_in(value) != identity or self._provider.offset_of(meta_ip) not in self._provider.offsets:
            raise InputError(f"Instance {shown(instance_id)} cannot be served at {shown(meta_ip)}. Check its port.")
        addresses = [meta_ip, self._provider.meta_ip6(meta_ip)] if self._provider.service_ip6 else [meta_ip]
        return dict.fromkeys(addresses, value)


def as_text(entries: Entries) -> str:
    return "".join(f"{address} {value}\n" for address, value in entries.items())


def from_listing(lines: Iterable[str]) -> Entries:
    """From the lines of `show map`. An address that is there twice gets a value that equals no wanted one."""
    entries: Entries = {}
    for line in lines:
        address, _, value = line.partition(" ")[2].partition(" ")
        entries[address] = "" if address in entries else value
    return entries


def identity_in(value: str) -> Identity | None:
    parts = _VALUE.fullmatch(value)
    return Identity(*parts.groups()) if parts else None


def withdraws(live: Entries, wanted: Entries) -> bool:
    return not live.items() <= wanted.items()


def differences(live: Entries, wanted: Entries) -> tuple[dict[str, Any], dict[str, Any]]:
    """Both sides of a diff, with only the addresses that differ."""
    before = {address: _described(value) for address, value in live.items() if wanted.get(address) != value}
    after = {address: _described(value) for address, value in wanted.items() if live.get(address) != value}
    for address in before:
        if before[address] == after.get(address):
            before[address] += ", signed with another secret"
    return before, after


def _described(value: str) -> str:
    identity = identity_in(value)
    return "instance {}, project {}, IP {}".format(*identity) if identity else "not one well-formed entry"
