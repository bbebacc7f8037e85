"""Call server_devices as a tenant, and look at what it did."""

import itertools
from contextlib import contextmanager

from tests.support.api import Requests
from tests.support.modules import call_module, codes, failure_of
from tests.support.proxy import Proxy
from tests.support.servers import meta_data

ODD_TAG = '..é "$k%\n'
REFUSAL = 400, {"badRequest": {"message": "Not today."}}
_numbers = itertools.count()


def apply(servers, **options):
    return call_module("server_devices", servers=servers, **{"cloud": "lab-member", **options})


def converge(lab, servers, **options):
    """As support.modules.converge, except that check mode returns the servers as they are before the change."""
    with Requests(lab) as dry:
        predicted = apply(servers, check_mode=True, **options)
    result = apply(servers, **options)
    with Requests(lab) as second:
        again = apply(servers, **options)
    assert predicted | {"servers": None} == result | {"servers": None}
    assert (again["changed"], again["servers"], dry.writes, second.writes) == (False, result["servers"], [], [])
    return result


def plugs(requests):
    """The method of each attach and detach."""
    return [line.split()[1] for line in requests.writes if line.startswith("nova ") and "/tags/" not in line]


def refused(lab, servers, **options):
    with Requests(lab) as requests:
        message, result = failure(servers, **options)
    assert (requests.writes, result.get("changed", False)) == ([], False)
    return message, codes(result.get("findings", []))


def failure(servers, **options):
    return failure_of("server_devices", servers=servers, **{"cloud": "lab-member", **options})


def on(server, *devices):
    volumes, ports = ([one for one in devices if ("volume" in one) == is_volume] for is_volume in (True, False))
    return [{"name": server, "volumes": volumes, "ports": ports}]


def new_tag():
    return f"role{next(_numbers)}"


def guest_sees(lab, site, server):
    devices = meta_data(lab, server, site.tenant.id)[1]["devices"]
    return {one.get("serial") or one["mac"]: one["tags"] for one in devices}


def records(tmp_path):
    return list(tmp_path.glob(".local/state/rackwright/servers/*/*.json"))


@contextmanager
def nova_behind(site, handle):
    api = site.tenant.api
    with Proxy(api.lab.url("nova"), handle) as proxy:
        yield api.through(proxy, "compute", "lab-member")


def offering(version):
    def handle(request):
        asked = request.headers.get("OpenStack-API-Version", "compute 2.1").rpartition(".")[2]
        if version and int(asked) > int(version[2:]):
            return 406, None
        status, body = request.forward()
        if body and "version" in body:
            body["version"].update(version=version, min_version=version and "2.1")
        return status, body

    return handle


def detaches(request):
    return request.method == "DELETE" and "/tags/" not in request.path
