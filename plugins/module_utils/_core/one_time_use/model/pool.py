"""What the controller and the hosts hand each other: one scan of the pool, and each host's answers."""

from __future__ import annotations

import base64
import json
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ...errors import InputError
from ...releases import ASSUMED, Release, Target
from .addresses import host_and_address
from .devices import Device


@dataclass(frozen=True)
class Pool:
    devices: Sequence[Device]
    providers: dict[str, str]  # name -> UUID of all that have the trait, also of those that could not be read
    hold_aggregates: Sequence[str]  # those whose members are marked as held
    is_blocked: bool  # a hold matches no device, so nothing may be erased or released
    shared_names: Sequence[str]  # that more than one host of the play goes by
    releases: Sequence[int] = ASSUMED.releases
    release_source: str = ASSUMED.source
    down_names: Sequence[str] = ()  # of the hosts whose nova-compute is down

    @property
    def target(self) -> Target:
        return Target(tuple(map(Release, self.releases)), self.release_source)

    def devices_of(self, names: Collection[str]) -> list[Device]:
        return [device for device in self.devices if (device.host or "").lower() in names]

    def is_whole_for(self, names: Collection[str]) -> bool:
        own = {name for name in self.providers if (host_and_address(name)[0] or "").lower() in names}
        return own <= {device.provider for device in self.devices}

    def refuse_shared_name(self, stated: str | None) -> None:
        """Each would erase its own device at that address, and the one that was meant would be released uncleaned."""
        if (stated or "").strip().lower() in self.shared_names:
            raise InputError(
                f"More than one host of this play goes by {stated}, so the devices of this one are left alone. "
                "Give each host its own one_time_use_host."
            )


@dataclass(frozen=True)
class Checked:
    """What nova_pci_config made of a list on a host whose files a deployment tool owns."""

    deployment: str
    names: Sequence[str]
    wanted: Sequence[str] | None  # one line an entry. None: the host has refused the list
    deployed: Sequence[str] = ()
    is_deployed: bool = False
    reports: bool = False  # the deployed file turns report_in_placement on


@dataclass(frozen=True)
class Undo:
    """The way back from a write. It passes through the controller, so it holds our options' lines and no other."""

    path: str
    root: str
    logs: Mapping[str, int]  # their sizes before the write
    obstacle: str | None  # why the old lines must not come back. Then they are not held either
    written: Sequence[str] = ()
    written_length: int = 0
    old: Sequence[tuple[int, str]] = ()  # each line with its offset
    old_rest_length: int = 0  # a write only ever adds to the end of the other lines


def packed(value: Pool | Checked | Undo) -> str:
    """As one string, which Ansible neither walks nor templates for each host."""
    return base64.b64encode(zlib.compress(json.dumps(asdict(value)).encode())).decode()


def _unpacked(text: str) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(text)))


def unpack_checked(text: str) -> Checked:
    try:
        return Checked(**_unpacked(text))
    except (ValueError, TypeError, zlib.error):
        raise InputError("checked or peers cannot be read. Give each as nova_pci_config returns it.") from None


def unpack_undo(text: str) -> Undo:
    try:
        return Undo(**_unpacked(text))
    except (ValueError, TypeError, zlib.error):
        raise InputError("undo cannot be read. Give it as nova_pci_config returns it.") from None


def unpack_pool(text: str) -> Pool:
    try:
        fields = _unpacked(text)
        return Pool(**{**fields, "devices": [Device(**device) for device in fields["devices"]]})
    except (ValueError, KeyError, TypeError, zlib.error):
        raise InputError("pool cannot be read. Give it as one_time_pool returns it.") from None


def shared_among(names_by_host: Iterable[Iterable[str]]) -> list[str]:
    counts = Counter(name for names in names_by_host for name in {one.strip().lower() for one in names})
    return sorted(name for name, count in counts.items() if name and count > 1)


@dataclass(frozen=True)
class Request:
    """What a host needs from the controller."""

    names: Sequence[str]
    is_name_stated: bool
    inventories: Sequence[Mapping[str, Any]]
    hold_aggregates: Sequence[str]


def parse_request(entry: Mapping[str, Any]) -> Request:
    try:
        return Request(**entry)
    except TypeError:
        raise InputError("requests cannot be read. Give each as one_time_host returns it.") from None


@dataclass(frozen=True)
class ExpectedDevice:
    address: str
    stated: bool  # by the operator's device_spec
    configured: bool | None  # by Nova's files. None: they were not read
    recorded: bool


@dataclass(frozen=True)
class Expected:
    names: tuple[str, ...]  # that the host may have in Placement
    devices: tuple[ExpectedDevice, ...]

    def as_dict(self) -> dict[str, Any]:
        return {"names": list(self.names), "devices": list(map(asdict, self.devices))}

    def provider(self, device: ExpectedDevice) -> str:
        return f"{self.names[0]}_{device.address.upper()}"

    def listed_among(self, providers: Iterable[str]) -> set[str]:
        """The addresses of this host's providers."""
        pairs = map(host_and_address, providers)
        return {address for host, address in pairs if host and address and host.lower() in self.names}

    def unlisted(self, providers: Iterable[str]) -> list[ExpectedDevice]:
        listed = self.listed_among(providers)
        return [device for device in self.devices if device.address not in listed]


def parse_expected(entry: Mapping[str, Any]) -> Expected:
    try:
        devices = tuple(ExpectedDevice(**device) for device in entry["devices"])
        first, *others = (name.lower() for name in entry["names"])
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError("expected cannot be read. Give it as one_time_host or nova_pci_config returns it.") from None
    return Expected((first, *others), devices)
