"""For tests of the flavors module's lock and records: a clock that moves only when told, and names for its requests."""

import time

import pytest

from . import core
from .modules import call_module
from .turns import Killed

INTERNAL = core("services.nova_internal").INTERNAL_PREFIX


class Clock:
    def __init__(self, monkeypatch):
        self.seconds, self.on_sleep, start = 0.0, lambda: None, int(time.time())
        monkeypatch.setattr(core("nova_lock"), "time", self)
        monkeypatch.setattr(core("nova_lock"), "_POLL", 5.0)
        monkeypatch.setattr(core("services.nova").Nova, "now", lambda nova: start + int(self.seconds))
        monkeypatch.setattr(core("cloud"), "_PAUSES", (0, 0))

    def monotonic(self):
        return self.seconds

    def sleep(self, seconds):
        self.seconds += seconds
        self.on_sleep()

    def outlast_late_requests(self):
        self.seconds += core("flavors.records").LATE_LIMIT + 1


def kind_of(method, path, body):
    """What a request to Nova is for."""
    text = f"{path} {body}"
    if method == "GET":
        return "list" if "/flavors/detail" in path else "read"
    if f"{INTERNAL}lock" in text:
        return {"POST": "lock", "PUT": "renew", "DELETE": "unlock"}[method]
    if f"{INTERNAL}record" in text:
        return {"POST": "record", "DELETE": "close"}[method]
    if "os-extra_specs" in path:
        return "specs" if method == "POST" else "unset"
    if path.endswith("/action"):
        return "grant" if "addTenantAccess" in text else "revoke"
    return {"POST": "create", "PUT": "describe", "DELETE": "delete"}[method]


def killed_before(chosen, module="flavors", **options):
    """Nothing more of the run reaches Nova, from its first request of this kind on."""
    service, is_dead = core("cloud").Service, []
    send = service._request

    def request(self, doing, method, url, version, query, body):
        if is_dead or kind_of(method, url, body) == chosen:
            is_dead.append(True)
            raise Killed
        return send(self, doing, method, url, version, query, body)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(service, "_request", request)
        call_module(module, **options)


def visible(nova):
    return {name: flavor for name, flavor in nova.flavors().items() if not name.startswith(INTERNAL)}


def internal(nova):
    """Such as ["lock", "record"]."""
    return sorted(name.split("-")[2] for name in nova.flavors() if name.startswith(INTERNAL))
