"""What each answer must hold, so that no adapter or caller has to doubt it. Add a route with each new call.

A shape is a type, a literal text, a list of one shape, a tuple of alternatives, or a mapping. There, a key that ends
in ? may be missing, * stands for every key, and what is not named is let through.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

_TEXT = (str, type(None))
_SOMETHING = {"*": object}  # a mapping that is not empty
_NAMED = {"id": str, "name": str}
_SERVER_NAME = {"id": str, "name": _TEXT}
_IN_A_DOWN_CELL = {"id": str, "status": "UNKNOWN"}
_SERVER = {
    **_SERVER_NAME,
    "status": str,
    "tenant_id": str,
    "flavor": dict,
    "tags?": [str],
    "addresses": {"*": [{"addr": str}]},
    "os-extended-volumes:volumes_attached": [{"id": str}],
}
_FLAVOR = {**_NAMED, "vcpus": int, "ram": int, "disk": int, "os-flavor-access:is_public": bool, "extra_specs?": dict}
_ACCESS = {"flavor_access": [{"tenant_id": str}]}
_PORT = {
    **dict.fromkeys(("id", "network_id", "mac_address", "device_id", "device_owner"), str),
    "project_id": _TEXT,
    "fixed_ips": [{"subnet_id": str, "ip_address": str}],
}
_FLOATING_IP = {"id": str, "port_id": _TEXT, "fixed_ip_address": _TEXT}
_VOLUME = {"id": str, "status": str, "attachments": [{"server_id": _TEXT}]}
_TEMPLATE = {"uuid": str, "name": str, "steps": [{"interface": str, "step": str, "priority": int, "args": dict}]}
_NAMESPACE = {"namespace": str, "properties?": {"*": dict}, "resource_type_associations?": [{"name": str}]}
_NEW_AGGREGATE = {"id": int, "uuid": str, "name": str}
_AGGREGATE = {**_NEW_AGGREGATE, "hosts": [str], "metadata": {"*": str}}
_HYPERVISOR = {"id": str, "hypervisor_hostname": str, "hypervisor_type": str, "service": {"host": str}}
_PROVIDER = {"uuid": str, "name": str, "generation": int, "root_provider_uuid": str}
_SUMMARY = {"root_provider_uuid": str, "traits": list, "resources": {"*": {"capacity": int, "used": int}}}
_INVENTORIES = {"resource_provider_generation": int, "inventories": {"*": {"total": int, "reserved": int}}}

_ROUTES: dict[str, dict[str, Any]] = {
    "compute": {
        "GET flavors": {"flavors": [_NAMED]},
        "GET flavors/detail": {"flavors": [_FLAVOR]},
        "GET flavors/*": {"flavor": _FLAVOR},
        "POST flavors": {"flavor": _NAMED},
        "PUT flavors/*": {"flavor": _NAMED},
        "GET flavors/*/os-flavor-access": _ACCESS,
        "POST flavors/*/action": _ACCESS,
        "POST flavors/*/os-extra_specs": {"extra_specs": dict},
        "DELETE flavors/*/os-extra_specs/*": type(None),  # a 200 that is meant to be empty
        "GET servers": {"servers": [(_SERVER_NAME, _IN_A_DOWN_CELL)], "servers_links?": [{"rel": str}]},
        "GET servers/detail": {"servers": [(_SERVER, _IN_A_DOWN_CELL)]},
        "GET servers/*": {"server": (_SERVER, _IN_A_DOWN_CELL)},
        "POST servers": {"server": {"id": str}},
        "GET servers/*/os-volume_attachments": {"volumeAttachments": [{"volumeId": str, "tag": _TEXT}]},
        "POST servers/*/os-volume_attachments": {"volumeAttachment": dict},
        "GET servers/*/os-interface": {"interfaceAttachments": [{"port_id": str, "tag": _TEXT}]},
        "POST servers/*/os-interface": {"interfaceAttachment": dict},
        "GET servers/*/os-instance-actions": {"instanceActions": [{"action": str, "message": _TEXT}]},
        "GET servers/*/os-instance-actions/*": {"instanceAction": {"events?": [{"finish_time": _TEXT}]}},
        "GET os-aggregates": {"aggregates": [_AGGREGATE]},
        "POST os-aggregates": {"aggregate": _NEW_AGGREGATE},
        "POST os-aggregates/*/action": {"aggregate": _AGGREGATE},
        "DELETE os-aggregates/*": type(None),
        "GET os-services": {"services": [{"host": str, "status": str}]},
        "GET os-hypervisors/detail": {"hypervisors": [_HYPERVISOR]},
        "GET os-server-groups/*": {"server_group": {"name": str, "policy": str, "project_id": str, "members": [str]}},
        "GET os-simple-tenant-usage": {"tenant_usages": list},
        "GET os-simple-tenant-usage/*": {"tenant_usage": dict},
    },
    "placement": {
        "GET traits": {"traits": [str]},
        "GET resource_classes": {"resource_classes": [{"name": str}]},
        "GET resource_providers": {"resource_providers": [_PROVIDER]},
        "GET allocation_candidates": {
            "allocation_requests": [{"allocations": {"*": {"resources": dict}}}],
            "provider_summaries": {"*": _SUMMARY},
        },
        "GET resource_providers/*/inventories": _INVENTORIES,
        "PUT resource_providers/*/inventories": _INVENTORIES,
        "GET resource_providers/*/usages": {"resource_provider_generation": int, "usages": {"*": int}},
        "GET resource_providers/*/traits": {"resource_provider_generation": int, "traits": [str]},
        "GET resource_providers/*/aggregates": {"resource_provider_generation": int, "aggregates": [str]},
        "PUT resource_providers/*/aggregates": {"resource_provider_generation": int, "aggregates": [str]},
        "PUT resource_providers/*/traits": {"resource_provider_generation": int, "traits": [str]},
    },
    "network": {
        "GET extensions": {"extensions": [{"alias": str}]},
        "GET ports": {"ports": [_PORT]},
        "POST ports": {"port": _PORT},
        "PUT ports/*": {"port": _PORT},
        "PUT ports/*/tags": {"tags": [str]},
        "GET networks": {"networks": [{"id": str, "name": _TEXT, "project_id": _TEXT, "shared": bool}]},
        "GET floatingips": {"floatingips": [_FLOATING_IP]},
        "PUT floatingips/*": {"floatingip": _FLOATING_IP},
    },
    "baremetal": {
        "GET deploy_templates": {"deploy_templates": [_TEMPLATE]},
        "POST deploy_templates": {"uuid": str},
        "PATCH deploy_templates/*": {"uuid": str},
        "GET nodes": {"nodes": [{"uuid": str, "name": _TEXT, "traits": [str], "provision_state": _TEXT}]},
        "GET nodes/*/traits": {"traits": [str]},
    },
    "image": {
        "GET images/*": {"id": str, "status": str, "visibility": str},
        "GET metadefs/namespaces/*": _NAMESPACE,
        "POST metadefs/namespaces": _NAMESPACE,
        "PUT metadefs/namespaces/*": _NAMESPACE,
        "POST metadefs/namespaces/*/properties": {"name": str},
        "PUT metadefs/namespaces/*/properties/*": {"name": str},
        "POST metadefs/namespaces/*/resource_types": {"name": str},
    },
    "block-storage": {"GET volumes/detail": {"volumes": [_VOLUME]}, "GET volumes/*": {"volume": _VOLUME}},
    "identity": {"GET projects/*": {"project": {"id": str}}},
}


def shape_of(service_type: str, method: str, path: Sequence[str], status: int) -> Any:
    """Of a route that is not listed, only a write that is answered with another status than 200 may give nothing."""
    asked = [method, *(path[1:] if path and path[0] == "v2.0" else path)]
    for route, shape in _ROUTES.get(service_type, {}).items():
        parts = route.replace(" ", "/").split("/")
        if len(parts) == len(asked) and all(part in ("*", word) for part, word in zip(parts, asked)):
            return shape
    if method != "GET" and status != 200:
        return object
    return _SOMETHING


def flaw_of(content: Any, shape: Any, query: Mapping[str, Any] | None = None) -> str | None:
    """A query that names its fields gets no others. The text never quotes the answer, which may hold a secret."""
    fields = (query or {}).get("fields")
    place = _misfit(content, shape, fields.split(",") if isinstance(fields, str) else fields)
    if place is None and not (content == {} and shape is _SOMETHING):
        return None
    if content in (None, {}):
        return "the answer is empty"
    return f"the answer holds no usable {place.lstrip('.')}" if place else "the answer is not what this call gives"


def _misfit(value: Any, shape: Any, fields: Sequence[str] | None, depth: int = 0) -> str | None:
    """The path of the first part that does not fit."""
    if isinstance(shape, type):
        return None if isinstance(value, shape) else ""
    if isinstance(shape, str):
        return None if value == shape else ""
    if isinstance(shape, tuple):
        first = _misfit(value, shape[0], fields, depth)
        return None if first is None or any(_misfit(value, one, fields, depth) is None for one in shape[1:]) else first
    if not isinstance(value, type(shape)):
        return ""
    if isinstance(shape, list):
        return next(
            (place for place in (_misfit(one, shape[0], fields, depth) for one in value) if place is not None), None
        )
    for key, inner in shape.items():
        name = key.rstrip("?")
        if name == "*":
            place = _misfit(list(value.values()), [inner], fields, depth + 1)
        elif name in value:
            place = _misfit(value[name], inner, fields, depth + 1)
        else:
            place = None if key != name or (depth == 1 and fields and name not in fields) else ""
        if place is not None:
            return f".{name}{place}"
    return None
