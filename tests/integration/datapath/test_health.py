"""metadata_datapath_info: the health of a host, and the step at which a request stops."""

from tests.support.compute_host import FOREIGN, numbered_vm
from tests.support.datapath import DAMAGE, VM1, VM2, apply, fingerprint, health, listed
from tests.support.modules import codes, failure_of

STEPS = ["identity", "port", "address", "divert", "translate", "tap", "haproxy", "map", "nova", "reply"]


def stop(host, vm=VM1):
    request = health(host, vm.id)["request"]
    assert request["passed"] == STEPS[: STEPS.index(request["stops_at"]) if request["stops_at"] else None]
    return request["stops_at"], request["reason"]


def test_a_host_without_a_datapath(host):
    assert health(host) == {"changed": False, "configured": False, "healthy": False, "ports": [], "findings": []}


def test_a_healthy_host(host):
    host.plug(VM1)
    ports = apply(host, ports=listed(VM1))["ports"]
    before = fingerprint(host), host.flows("br-meta", "table=92")
    report = health(host, VM1.id.upper())
    assert (report["healthy"], report["haproxy"], report["reconciler"]) == (True, True, False)
    assert (report["ports"], report["drift"], report["findings"]) == (ports, [], [])
    assert report["request"] == {"port": VM1.id, "passed": STEPS, "stops_at": None, "reason": None}
    assert (fingerprint(host), host.flows("br-meta", "table=92")) == before
    assert "Give the ID" in failure_of("metadata_datapath_info", state_dir=str(host.state_dir), port="a b")[0]


def test_each_fault_is_found_at_its_step(host):
    guest = host.plug(VM1)
    apply(host, ports=listed(VM1))
    faults = {
        "divert": [DAMAGE["flows swept"], DAMAGE["patch astray"], DAMAGE["bridge deleted"]],
        "translate": [DAMAGE["flow edited"]],
        "tap": [DAMAGE["address lost"]],
        "haproxy": [DAMAGE["haproxy killed"]],
        "reply": [lambda host: host.ofctl("del-flows", "br-meta", "table=91")],
    }
    for step, damages in faults.items():
        for damage in damages:
            damage(host)
            report = health(host, VM1.id)
            expected = "address" if damage is DAMAGE["bridge deleted"] else step  # the ledger went with it
            assert (report["request"]["stops_at"], codes(report["findings"])) == (expected, ["datapath-drift"])
            assert (report["healthy"], guest.identity(timeout=0.3)) == (False, None)
            apply(host, ports=listed(VM1))


def test_a_foreign_flow_above_ours_is_named(host):
    host.plug(VM1)
    apply(host, ports=listed(VM1))
    host.ofctl("add-flow", "br-int", f"{FOREIGN},priority=500,tcp6,actions=drop")
    step, reason = stop(host)
    assert (step, "priority 500, cookie 0x1234" in reason) == ("divert", True)


def test_ports_that_are_not_served(host):
    late = numbered_vm(1)
    host.plug_idle([VM1])
    apply(host, ports=listed(VM1, late))
    assert [stop(host, VM2)[0], stop(host, late)[0]] == ["identity", "port"]
    host.plug_idle([late])
    assert stop(host, late)[0] == "address"
    host.vsctl("set", "Interface", "vm1", "external_ids:vm-uuid=other")
    assert stop(host)[0] == "identity"


def test_a_wrong_secret_and_an_absent_nova(host):
    host.plug_idle([VM1])
    apply(host, ports=listed(VM1))
    host.outer_nova.secret = "another"
    step, reason = stop(host)
    assert (step, "403" in reason, codes(health(host)["findings"])) == ("nova", True, ["nova-refuses"])
    host.outer_nova.close()
    assert "cannot be reached" in stop(host)[1]
