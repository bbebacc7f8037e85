"""The verdict and the hosts' own view, against real boots. They share a file so that one process starts their lab."""

import time

from tests.support.sweeps import sweep

from .stored import differences

PINNED = {"hw:cpu_policy": "dedicated"}
ISOLATED = PINNED | {"hw:cpu_thread_policy": "isolate"}
GUESTS = [
    (
        2,
        PINNED
        | {"hw:emulator_threads_policy": "isolate", "hw:mem_page_size": "1GB", "pci_passthrough:alias": "nvme:1"},
    ),
    (4, {"hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": "1,3", "hw:numa_nodes": "2", "hw:mem_page_size": "2MB"}),
    (1, {"hw:numa_nodes": "1", "pci_passthrough:alias": "vf:1,gpu:1"}),
    (2, ISOLATED | {"trait:CUSTOM_OLD": "required", "hw:emulator_threads_policy": "isolate"}),
    (2, {"pci_passthrough:alias": "port:1"}),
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
    while unlike("nova", "GET", f"/servers/{servers[0]['id']}")["server"]["status"] != "SHUTOFF":
        time.sleep(0.1)
    read = unlike.read_hosts()
    assert differences(unlike, read) == {}
    assert {one for host in read.values() for one in host["servers"]} == {server["id"] for server in servers}
