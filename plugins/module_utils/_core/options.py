"""Options are frozen dataclasses. Ansible's argument specs are made from them, so each default stands once."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from .codes import Code
from .findings import codes_named
from .values import names_in

Names = tuple[str, ...]  # may come as text, with commas or lines
Words = tuple[str, ...]  # taken as they are, such as those of a command
Entries = tuple[Mapping[str, Any], ...]
Rows = tuple[list[Any], ...]

Kind = TypeVar("Kind")


def option(default: Any = None, **rules: Any) -> Any:
    """A field with more rules than its type and default, in the words of an argument spec, such as `choices`."""
    return dataclasses.field(default=default, repr=not rules.get("no_log"), metadata=rules)


def options_from(kind: type[Kind], values: Mapping[str, Any]) -> Kind:
    """From validated values. One that is missing or null takes its default."""
    given = {}
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        value = values.get(field.name)
        if value is not None:
            annotation = annotation_of(field)
            is_list = annotation in ("Words", "Entries", "Rows")
            given[field.name] = names_in(value) if annotation == "Names" else tuple(value) if is_list else value
    return kind(**given)


def annotation_of(field: dataclasses.Field[Any]) -> str:
    """As it is written, since Python 3.9 cannot evaluate `str | None`."""
    return str(field.type).removesuffix(" | None")


@dataclass(frozen=True)
class Ignoring:
    ignore: Names = ()

    @cached_property
    def ignored(self) -> frozenset[Code]:
        return codes_named(self.ignore)


@dataclass(frozen=True)
class Checking(Ignoring):
    fail_on_error: bool = True


@dataclass(frozen=True)
class Connection:
    cloud: Any = option(no_log=True)
    auth_type: str | None = None
    auth: Mapping[str, Any] | None = option(no_log=True)
    region_name: str | None = None
    validate_certs: bool | None = option(aliases=["verify"])
    ca_cert: str | None = option(aliases=["cacert"])
    client_cert: str | None = option(aliases=["cert"])
    client_key: str | None = option(aliases=["key"], no_log=True)
    wait: bool = True
    timeout: int = 180
    api_timeout: int | None = None
    interface: str | None = option(choices=["public", "internal", "admin"], aliases=["endpoint_type"])
    sdk_log_path: str | None = option(type="path")
    sdk_log_level: str = option("INFO", choices=["INFO", "DEBUG"])
    concurrency: int = 4
    _token_dir: str | None = option(no_log=False)  # set by the action plugin, so that the tasks of a run share logins


@dataclass(frozen=True)
class BareMetalConnection(Connection):
    baremetal_cloud: Any = option(no_log=True)
