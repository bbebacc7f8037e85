"""The connection options that a role hands to its modules, from the role's variables."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .errors import InputError

ValueOf = Callable[[str], Any]  # None for a variable that is not set


def role_connection(role: str, value_of: ValueOf) -> dict[str, Any]:
    name = f"{role}_connection"
    # The playbooks set rackwright_region, because -e may have given the connection, and nothing outranks that.
    own = {"cloud": f"{role}_cloud", "baremetal_cloud": f"{role}_baremetal_cloud", "region_name": "rackwright_region"}
    stated = {option: value for option, variable in own.items() if (value := value_of(variable))}
    return {**mapping_in(name, value_of(name)), **stated}


def cloud_label(connection: dict[str, Any]) -> str:
    """Equal for two connections to one cloud and region, and free of their credentials."""
    cloud, auth = connection.get("cloud"), connection.get("auth")
    url = auth.get("auth_url") if isinstance(auth, dict) else None
    name = cloud if isinstance(cloud, str) else ""
    return f"cloud={name} region_name={connection.get('region_name') or ''} auth_url={url or ''}"


def mapping_in(name: str, value: Any) -> dict[str, Any]:
    """A survey gives a mapping as text."""
    if isinstance(value, str):
        import yaml

        with suppress(yaml.YAMLError):  # its own message quotes the line, which may hold a password
            value = yaml.safe_load(value)
    if value and not isinstance(value, dict):
        raise InputError(f"{name} is not a mapping. Give one, or its YAML text.")
    return value or {}
