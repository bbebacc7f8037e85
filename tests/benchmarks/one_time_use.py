import time

from tests.support.api import Api, Requests
from tests.support.devices import TRAIT, Providers

DEVICES, CLI_DEVICES = 1000, 10


def scan(bench):
    print(f"Scanning {DEVICES:,} one-time-use devices", flush=True)
    bench.lab.start("placement")
    api = Api(bench.lab)
    providers = Providers(api)
    # Burned ones are the worst case: free ones share a listing.
    made = [providers.add(f"bench{n // 10}_0000:{n % 10:02X}:00.0", reserved=1) for n in range(DEVICES)]
    task = {"rackwright.openstack.one_time_devices_info": {"hosts": ["bench*"]}, "register": "found"}
    playbook = bench.playbook("scan", task | {"failed_when": f"found.devices | length != {DEVICES}"})
    bench.report("requests a device, besides one listing, if none is free", _requests(bench, playbook, made), most=2)
    (ours,) = bench.in_turns(playbook)

    began = time.perf_counter()
    for provider in made[:CLI_DEVICES]:
        api.client("resource", "provider", "inventory", "list", provider)  # it shows the usage too
    client, each = (time.perf_counter() - began) / CLI_DEVICES, ours.seconds / DEVICES
    detail = f"{client:.2f} s, {each * 1000:.1f} ms"
    bench.report("the openstack client / ours, for one device", client / each, least=50, detail=detail)

    for provider in made[::2]:
        providers.reserve(provider, 0)
    bench.report("requests a device, besides one listing, if half are free", _requests(bench, playbook, made), most=2)
    providers.clear()


def _requests(bench, playbook, made):
    with Requests(bench.lab) as requests:
        bench.once(playbook)
    ours = [line for line in requests.to("placement", "/") if any(word in line for word in (TRAIT, *made))]
    return (len(ours) - 1) / DEVICES
