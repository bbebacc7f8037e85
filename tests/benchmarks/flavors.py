import json
import random
import sys

from tests.support.api import Requests

BARE_SDK = "import openstack; assert len(list(openstack.connect().compute.flavors(is_public=None))) == 100"


def catalog(count):
    """Every flavor differs from the others, and half of them reach the pinning and NUMA rules."""
    dice = random.Random(count)
    flavors = []
    for number in range(count):
        specs = {"quota:disk_total_iops_sec": str(100 + number), "hw_rng:allowed": "true"}
        specs["aggregate_instance_extra_specs:pool"] = dice.choice(("general", "ssd", "gpu"))
        if number % 2:
            specs |= {"hw:cpu_policy": "dedicated", "hw:numa_nodes": "2", "hw:mem_page_size": "2MB"}
            specs["trait:HW_CPU_X86_AVX2"] = "required"
        sizes = {"vcpus": dice.randint(1, 32) * 2, "ram": dice.randint(1, 64) * 1024, "disk": 20}
        flavors.append({"name": f"f{number}", **sizes, "extra_specs": specs})
    return flavors


def check(bench):
    print("flavor_check on a JSON file")
    commands = []
    for count in (10_000, 40_000):
        path = bench.folder / f"{count}.json"
        path.write_text(json.dumps(catalog(count)))
        commands.append(bench.playbook(count, {"rackwright.openstack.flavor_check": {"src": str(path)}}))
    empty, ours, larger = bench.in_turns(bench.empty_playbook, *commands)
    detail = f"{ours.seconds:.2f} s, {empty.seconds:.2f} s"
    bench.report("10,000 flavors / an empty playbook", ours.seconds / empty.seconds, most=2.5, detail=detail)
    bench.report("10,000 flavors, peak MB", ours.megabytes, most=300)
    bench.report("40,000 flavors / 10,000 flavors", larger.seconds / ours.seconds, most=4)


def no_change(bench):
    print("No change on 100 flavors (openstack.cloud takes some minutes)", flush=True)
    bench.lab.start("nova")
    flavors = catalog(100)
    playbook = bench.playbook("flavors", {"rackwright.openstack.flavors": {"flavors": flavors}})
    bench.once(playbook)
    with Requests(bench.lab) as requests:
        bench.unchanged(playbook)
    bench.report("flavor requests", len(requests.to("nova", "/flavors")), most=2)
    empty, bare, ours = bench.in_turns(bench.empty_playbook, [sys.executable, "-c", BARE_SDK], playbook)
    detail = f"{ours.seconds:.2f} s, {empty.seconds:.2f} s + {bare.seconds:.2f} s"
    floor = empty.seconds + bare.seconds
    bench.report("flavors / (an empty playbook + a bare SDK script)", ours.seconds / floor, most=1.5, detail=detail)
    options = {field: f"{{{{ item.{field} }}}}" for field in flavors[0]}
    bench.beside_peer("compute_flavor", options, flavors, ours, least=30)
