"""Every call of every adapter, against a server that answers 200 with what no service would."""

import contextlib
import inspect

import pytest

from tests.support import core
from tests.support.proxy import Proxy

UUID = "8221f906-208b-44a5-b575-f8e8a59c4a84"
ADAPTERS = {
    "cinder.Cinder": "block-storage",
    "glance.Glance": "image",
    "ironic.Ironic": "baremetal",
    "keystone.Keystone": "identity",
    "neutron.Neutron": "network",
    "nova.Nova": "compute",
    "nova_servers.NovaServers": "compute",
    "placement.Placement": "placement",
}
MEANT_TO_BE_EMPTY = "/os-extra_specs/"  # Nova answers the removal of one so


class Anything(dict):
    """A body that has whichever field a call names in its message."""

    def __missing__(self, key):
        return "a"


def argument(parameter):
    kind = str(parameter.annotation)
    if kind.startswith("Mapping"):
        return Anything(name="a")
    if kind.startswith(("Sequence", "Container")):
        return ["a"]
    if kind == "Reading":
        return core("services.placement").Reading(1, {})
    return "traits" if parameter.name == "part" else kind == "bool" or UUID


def senseless(shape):
    """Nothing, other JSON, and each key of the expected answer with a wrong content."""
    yield from (None, b"<html>", [], "ok", {})
    keys = [key for key in shape if key[-1] not in "?*"] if isinstance(shape, dict) else []
    for content in (None, [None], [{}]) if keys else ():
        yield dict.fromkeys(keys, content)


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_a_senseless_200_is_named(adapter, monkeypatch):
    def answer(request):
        if request.path == "/":
            version = {"id": f"v{major}.0", "status": "CURRENT", "min_version": f"{major}.0", "version": f"{major}.99"}
            return 200, {"versions": [version | {"links": [{"rel": "self", "href": proxy.url}]}]}
        asked.append(request)
        return 200, body

    monkeypatch.setattr(core("cloud"), "_PAUSES", ())
    kind, (module, name), asked = ADAPTERS[adapter], adapter.split("."), []
    major = {"baremetal": 1, "placement": 1, "identity": 3, "block-storage": 3}.get(kind, 2)
    with Proxy("http://127.0.0.1:1", answer) as proxy:
        cloud = core("cloud").Cloud(core("options").Connection({"auth_type": "none", "auth": {"endpoint": proxy.url}}))
        made = getattr(core(f"services.{module}"), name)(cloud)
        methods = [method for title, method in inspect.getmembers(made, inspect.ismethod) if title[0] != "_"]
        tried = 0
        for method in methods:
            given = {one.name: argument(one) for one in inspect.signature(method).parameters.values()}
            body, asked[:] = None, []
            with contextlib.suppress(core("errors").CloudError):
                method(**given)
            if not asked or MEANT_TO_BE_EMPTY in asked[0].path:
                continue
            route = asked[0].path.partition("?")[0].strip("/").split("/")
            for body in senseless(core("services.shapes").shape_of(kind, asked[0].method, route, 200)):  # noqa: B007
                with pytest.raises(core("errors").CloudError, match=r"the answer .* Check the endpoint"):
                    method(**given)
            tried += 1
    assert tried >= max(1, len(methods) - 4)
