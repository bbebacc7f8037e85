import json
import time
from random import Random

from tests.environment.older import NEWEST
from tests.support import core, hardware, scheduling
from tests.support.api import Requests
from tests.support.oracle import ask
from tests.support.paper_hosts import PaperHosts

HOSTS, FLAVORS, MANY_HOSTS = 1000, 300, 10_000
FILTERS = [*scheduling.USUAL, *scheduling.ALWAYS]
_SSD = "aggregate_instance_extra_specs:ssd"


def fit(bench):
    print(f"{FLAVORS} flavors on {HOSTS:,} hosts", flush=True)
    bench.lab.start("nova")
    hosts, random = PaperHosts(bench.lab), Random(14)
    names = [f"cmp{number:04}" for number in range(HOSTS)]
    usual = [trait for trait in core("standard_names").standard_traits() if trait.startswith("COMPUTE_")][:20]
    usual = [trait for trait in usual if "DISABLED" not in trait]
    flavors = _flavors()
    (bench.folder / "flavors.json").write_text(json.dumps(flavors))
    read = {name: hardware.host(random) for name in names}
    (bench.folder / "read.json").write_text(json.dumps({"read": read}))
    given = {
        "src": str(bench.folder / "flavors.json"),
        "scheduler": {"enabled_filters": FILTERS},
        "hosts": "{{ read }}",
    }
    is_wrong = f"fit.flavors | selectattr('fits') | list | length != {FLAVORS}"
    task = {"rackwright.openstack.flavor_fit_info": given, "register": "fit", "failed_when": is_wrong}
    try:
        hosts.add_all(
            (name, usual + ["CUSTOM_FAST"] * (random.random() < 0.5), "QEMU", _stock(random)) for name in names
        )
        hosts.add_aggregate("ssd", names[::2], ssd="true")
        with Requests(bench.lab) as requests:
            cost = bench.once([*bench.playbook("fit", task), "-e", f"@{bench.folder / 'read.json'}"])
    finally:
        hosts.clear()
    queries = requests.to("placement", "/allocation_candidates")
    bench.report("requests besides candidates queries", len(requests.lines) - len(queries), most=50)
    make = core("scheduler.query").query_of
    distinct = {make(core("flavors.model").Flavor(**one), None) for one in flavors}
    # The lab's own host has no PCPU, so Nova's second query for pinned flavors is a request too.
    fallback, release = core("scheduler.query").fallback_of, core("releases").NEWEST
    distinct |= {fallback(core("flavors.model").Flavor(**one), None, release) for one in flavors} - {None}
    detail = f"{len(queries)} for {len(distinct)}"
    bench.report("candidates queries for each distinct request", len(queries) / len(distinct), most=1, detail=detail)
    bench.report("peak memory of the largest process, MB", cost.megabytes, most=500, detail=f"{cost.cpu:.0f} s of CPU")


def _stock(random):
    cpus = random.choice([32, 64, 128])
    return {"VCPU": {"total": cpus, "allocation_ratio": 4.0}, "PCPU": cpus, "MEMORY_MB": cpus * 4096, "DISK_GB": 2000}


def _flavors():
    kinds = [{}, {"trait:CUSTOM_FAST": "required"}, {_SSD: "true"}, {"capabilities:cpu_info:features": "<in> avx2"}]
    kinds = [*kinds, *(one | {"quota:cpu_shares": "512"} for one in kinds), {"hw:numa_nodes": "2"}]
    kinds.append({"hw:cpu_policy": "dedicated", "hw:mem_page_size": "large"})
    sizes = [{"vcpus": vcpus, "ram": ram * 1024, "disk": 20} for vcpus in (2, 4, 6) for ram in (1, 2, 4, 6, 8)]
    made = [
        size | {"extra_specs": specs | tier}
        for size in sizes
        for specs in kinds
        for tier in ({}, {"hw_rng:allowed": "true"})
    ]
    return [one | {"name": f"f{number}"} for number, one in enumerate(made)]


def filtering(bench):
    print(f"Filtering {HOSTS:,} hosts, beside Nova's own filters", flush=True)
    plain, numa = _cloud(HOSTS, 30, has_hardware=False), _cloud(HOSTS, 20, has_hardware=True)
    answers = ask("nova_scheduler", [plain, numa])["clouds"]
    for what, cloud, theirs in zip(
        ("no NUMA or PCI request", "NUMA and PCI requests"), (plain, numa), answers, strict=True
    ):
        # Nova stops early where one of its filters fails.
        whole = [(boot, one) for boot, one in zip(cloud["boots"], theirs, strict=True) if one["seconds"]]
        judged = cloud | {"boots": [boot for boot, _ in whole]}
        ours, entries = _ours(judged, room=1)  # Nova's filters, too, place one server
        for entry, (_, one) in zip(entries, whole, strict=True):
            assert entry["unchecked"] or entry["hosts"] == one["hosts"], entry["causes"]
        nova = sum(one["seconds"] for _, one in whole)
        detail = f"{len(whole)} boots: {nova:.2f} s, {ours:.3f} s"
        bench.report(f"Nova's filters / ours, with {what}", nova / ours, least=10, detail=detail)
        bench.report("the same, where we also count up to 20 servers a host", nova / _ours(judged)[0])
    many = _cloud(MANY_HOSTS, 0, has_hardware=True)
    boots = [boot | {"hints": {}, "group": None} for boot in (*plain["boots"][:16], *numa["boots"][:4])]
    few = many | {"hosts": many["hosts"][:HOSTS]}
    names = {one["service"]["host"] for one in few["hosts"]}
    few["aggregates"] = [one | {"hosts": names.intersection(one["hosts"])} for one in many["aggregates"]]
    small, large = (_ours(cloud | {"boots": boots})[0] for cloud in (few, many))
    growth = (large / MANY_HOSTS) / (small / HOSTS)
    bench.report(
        f"time a host, at {MANY_HOSTS:,} hosts / at {HOSTS:,}", growth, most=1.5, detail=f"{large:.2f} s, {small:.2f} s"
    )


def _cloud(hosts, boots, *, has_hardware):
    random = Random(14)
    cloud = scheduling.cloud(random, hosts, 0, has_hardware=has_hardware)
    cloud["settings"] = {"enabled_filters": FILTERS, "alias": cloud["settings"]["alias"]}
    servers, offline = [one for host in cloud["hosts"] for one in host["servers"]], scheduling.Offline(cloud, NEWEST)
    while len(cloud["boots"]) < boots:
        boot = scheduling.boot(random, servers, has_hardware=has_hardware)
        request = offline.request(boot)[1]
        if hasattr(request, "query") and request.hardware.needs_hardware == has_hardware:
            cloud["boots"].append(boot)
    return cloud


def _ours(cloud, room=20):
    """CPU seconds from Placement's answers to the entries, with their capacity and causes, and those entries."""
    offline = scheduling.Offline(cloud, NEWEST, room)
    requests = [offline.request(boot) for boot in cloud["boots"]]
    for _, request in requests:
        offline.supply.offer(request.query)
    wording, began = core("scheduler.wording").Wording(offline.fleet, MANY_HOSTS), time.process_time()
    entries = [wording.entry("f", judge.verdict(request)) for judge, request in requests]
    return time.process_time() - began, entries
