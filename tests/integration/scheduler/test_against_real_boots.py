"""The verdict and the hosts' own view, against real boots. They share a file so that one process starts their lab."""

from collections import Counter

import pytest

from tests.lab.unlike_hosts import FILTERS, HOSTS, UnlikeHosts
from tests.support.sweeps import IS_FULL, sweep
from tests.support.unlike_cloud import UnlikeCloud

from .seeded import AGGREGATE, LEANS, ON_HARDWARE, PINNED, TRAIT, ZONES, Request, Scene, volume
from .stored import differences
from .trial import API, PLACEMENT, SERVICE_OF, STEPS, Trial, verdict

ALIAS = "pci_passthrough:alias"
ISOLATED = PINNED | {"hw:cpu_thread_policy": "isolate"}
GUESTS = [
    (
        2,
        PINNED | {"hw:emulator_threads_policy": "isolate", "hw:mem_page_size": "1GB", ALIAS: "nvme:1"},
    ),
    (4, {"hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": "1,3", "hw:numa_nodes": "2", "hw:mem_page_size": "2MB"}),
    (1, {"hw:numa_nodes": "1", ALIAS: "vf:1,gpu:1"}),
    (2, ISOLATED | {"trait:CUSTOM_OLD": "required", "hw:emulator_threads_policy": "isolate"}),
    (2, {ALIAS: "port:1"}),
    (2, PINNED | {"hw:emulator_threads_policy": "share", "hw:numa_nodes": "2"}),
    (2, {"hw:numa_nodes": "1", "trait:CUSTOM_OLD": "required"}),
    (2, PINNED | {"hw:cpu_realtime": "true", "hw:cpu_realtime_mask": "^0"}),
]


def test_each_host_reads_as_nova_stores_it(unlike):
    assert differences(unlike, unlike.read_hosts()) == {}
    unlike.set_custom_traits("legacy", "CUSTOM_OLD")
    servers = [
        unlike.boot(f"s{number}", unlike.add_flavor(f"f{number}", specs, vcpus=vcpus))
        for number, (vcpus, specs) in enumerate(GUESTS[: sweep(4, len(GUESTS))])
    ]
    assert [server.get("fault") for server in servers] == [None] * len(servers)
    unlike("nova", "POST", f"/servers/{servers[0]['id']}/action", {"os-stop": None})
    unlike.await_state(servers[0]["id"], "stopped")
    read = unlike.read_hosts()
    assert differences(unlike, read) == {}
    assert {one for host in read.values() for one in host["servers"]} == {server["id"] for server in servers}


def test_the_verdict_equals_the_boot_while_the_cloud_fills_up(unlike):
    for name, hosts in ZONES.items():
        unlike.add_aggregate(name, hosts, availability_zone=name)
    leans = LEANS if IS_FULL else [lean for lean in LEANS if lean is not volume]  # which would start Cinder
    causes, steps, servers = Counter(), Counter(), []
    for seed in range(sweep(1, 10)):
        scene = Scene(seed)
        unlike.revive()  # a host that is down would keep the domains of deleted servers
        if len(servers) > 15:  # or every later request would end at Placement
            unlike.delete_servers(*(servers.pop(scene.random.randrange(len(servers))) for _ in range(5)))
        scene.set_up(unlike)
        for number, lean in enumerate(leans[: sweep(6, len(leans))]):
            entry, boot = Trial(unlike, scene.request(number, lean, leans)).compare()
            causes[boot.cause] += 1
            servers += [] if boot.cause else [boot.server["id"]]
            steps.update({one["step"] for one in entry["causes"]})
        assert differences(unlike, unlike.read_hosts()) == {}
    print(causes, steps)
    assert 0.25 <= causes[None] / causes.total() <= 0.75
    if IS_FULL:
        without_groups = [name for name in FILTERS if "Group" not in name]
        assert [name for name in (API, PLACEMENT, *without_groups) if causes[name] < 2] == []
        assert [step for step in STEPS if steps[step] < 3] == []


def churn(cloud, requests):
    """Requests for cells, pages and devices alone. Some servers are deleted, which leaves gaps."""
    scene, servers, causes = Scene(requests), [], Counter()
    for number in range(requests):
        lean = ON_HARDWARE[number % len(ON_HARDWARE)]
        _, boot = Trial(cloud, scene.request(number, lean, ON_HARDWARE)).compare()
        causes[boot.cause] += 1
        servers += [] if boot.cause else [boot.server["id"]]
        if boot.cause and servers and scene.pick([True, False]):
            cloud.delete_servers(servers.pop(scene.random.randrange(len(servers))))
        assert differences(cloud, cloud.read_hosts()) == {}
    print(causes)
    return causes


@pytest.mark.long
def test_the_verdict_equals_the_boot_while_servers_come_and_go(unlike):
    causes = churn(unlike, 120)
    assert min(causes[None] / 3, causes["NUMATopologyFilter"], causes["PciPassthroughFilter"]) >= 10


@pytest.mark.long
def test_the_same_with_devices_in_placement(tmp_path, monkeypatch):
    with UnlikeHosts(tmp_path / "lab", pci_in_placement=True) as lab:
        lab.start("nova", "neutron", "glance")
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(lab.clouds_file))
        monkeypatch.setenv("OS_CLOUD", "lab")
        cloud = UnlikeCloud(lab)
        causes = churn(cloud, 60)
        assert min(causes[None] / 3, causes["NUMATopologyFilter"], causes[PLACEMENT]) >= 4
        cloud.delete_servers()
        fill(cloud, Request("near", 2, 1024, specs=PINNED | {ALIAS: "nvme:1"}))


FILLERS = [
    Request("pages", 2, 2048, specs=PINNED | {"hw:mem_page_size": "1GB", ALIAS: "nvme:1"}),
    Request("memory", 2, 6000),
    Request("disk", 1, 512, 90),
    Request("vcpus", 5, 512),
    Request("pinned", 4, 1024, specs=PINNED),
    Request("emulator", 2, 512, specs=PINNED | {"hw:emulator_threads_policy": "isolate"}),
    Request("isolated", 2, 512, specs=ISOLATED),
    Request("threads", 4, 512, specs=PINNED | {"hw:cpu_thread_policy": "require"}),
    Request("cells", 2, 5120, specs={"hw:numa_nodes": "2"}),
    Request("large", 1, 1536, specs={"hw:mem_page_size": "2MB"}),
    Request("any", 1, 3072, specs={"hw:mem_page_size": "large"}),
    Request("functions", 1, 512, specs={ALIAS: "vf:2"}),
    Request("near", 1, 512, specs={ALIAS: "vf:1", "hw:numa_nodes": "1"}),
    Request("mixed", 4, 1024, specs={"hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": "0-2"}),
]


def fill(cloud, request):
    trial = Trial(cloud, request)
    entry, booted = trial.verdict(), Counter()
    while not (boot := trial.boot()).cause:
        booted[HOSTS[boot.server["OS-EXT-SRV-ATTR:host"]].node] += 1
    assert (entry["capacity"], entry["host_capacity"], entry["unchecked"]) == (booted.total(), booted, [])
    assert booted
    assert (trial.verdict()["fits"], trial.verdict()["capacity"]) == (False, 0)


@pytest.mark.parametrize("wanted", FILLERS[: sweep(1, len(FILLERS))], ids=lambda request: request.name)
def test_capacity_is_the_number_that_boot(unlike, wanted):
    in_the_way = Request("first", 3, 1024, specs=PINNED | {"hw:mem_page_size": "1GB", ALIAS: "nvme:1"})
    assert Trial(unlike, in_the_way).boot().cause is None
    fill(unlike, wanted)


@pytest.mark.long
@pytest.mark.parametrize(("policy", "refuser"), [("anti-affinity", "AntiAffinity"), ("affinity", "Affinity")])
def test_a_server_is_judged_with_its_group(unlike, policy, refuser):
    unlike.add_aggregate("east", ZONES["east"], availability_zone="east")
    body = {"server_group": {"name": policy, "policies": [policy]}}
    hints = {"group": unlike("nova", "POST", "/os-server-groups", body)["server_group"]["id"]}
    trial, first = Trial(unlike, Request("member", 1, 5000, zone="east")), []
    while not (boot := trial.boot(hints=hints)).cause:
        first.append(boot.server["id"])
    assert boot.cause == f"ServerGroup{refuser}Filter"
    assert trial.verdict()["fits"]
    entry = verdict(unlike, server=boot.server["id"])
    assert (entry["fits"], policy in entry["causes"][-1]["cause"]) == (False, True)
    unlike.delete_servers(first[0])
    entry, again = verdict(unlike, server=boot.server["id"]), trial.boot(hints=hints)
    assert (again.cause, sorted(SERVICE_OF[host] for host in entry["hosts"])) == (None, again.hosts)


# Placement has a host for each of these, and asking only Placement once said that they fit.
TRAPS = [
    (Request("down", zone="west", image={"hw_architecture": "aarch64"}), "arm is forced down"),
    (Request("capability", specs={"capabilities:hypervisor_type": "VMware"}), "VMware"),
    (Request("architecture", zone="east", image={"hw_architecture": "aarch64"}), "aarch64"),
    (Request("hypervisor", image={"img_hv_type": "vmware"}), "vmware"),
    (Request("five", specs={ALIAS: "nvme:5"}), "nvme"),
    (Request("undefined", specs={ALIAS: "nmve:1"}), "nmve"),
    (Request("cells", 2, zone="north", specs={"hw:numa_nodes": "2"}), "cell"),
    (Request("pages", 1, 1024, zone="north", specs={"hw:mem_page_size": "1GB"}), "pages"),
    (Request("mistyped", specs={f"{AGGREGATE}:tpye": "fast"}), "tpye"),
    (Request("licensed", zone="west", image={"hw_architecture": "x86_64"}), TRAIT),
]


def test_what_placement_alone_would_pass(unlike):
    for name, hosts in (ZONES | {"north": ["plain"]}).items():
        unlike.add_aggregate(name, hosts, availability_zone=name, type="fast")
    unlike.add_aggregate("licensed", ["sriov"], **{f"trait:{TRAIT}": "required"})
    unlike.set_service("arm", forced_down=True)
    for request, word in TRAPS:
        entry, boot = Trial(unlike, request).compare()
        assert boot.cause, request
        assert any(word in one["cause"] for one in entry["causes"]), (request, entry["causes"])
