"""Real Nova and Placement that do not burn a device, and what the playbooks make of that."""

import json
import sys

import pytest

from tests.support import core, sysfs
from tests.support.devices import LAB_ADDRESSES, TRAIT, SimulatedHost
from tests.support.modules import call_module, codes, failure_of
from tests.support.playbooks import ansible_playbook
from tests.support.proxy import Proxy
from tests.support.sites import write_site

ADDRESS = "0000:0a:00.0"
NAME = f"cmp_1_{ADDRESS.upper()}"
SPEC = [{"vendor_id": "8086", "product_id": "0a54", "resource_class": "NVME", "one_time_use": True}]


def play(lab, name, inventory, *flags):
    done = ansible_playbook(f"rackwright.openstack.{name}", "-i", inventory, *flags, lab=lab)
    return done.returncode, " ".join(done.stdout.split())


def expected_on(host, **options):
    return call_module("one_time_host", **host.options(device_spec=SPEC, **options))


@pytest.mark.long
def test_a_provider_that_has_lost_its_trait_fails_every_playbook_until_it_is_retired(lab, nova, providers, tmp_path):
    host, provider = SimulatedHost(tmp_path / "host", [ADDRESS], "cmp_1"), providers.add(NAME)
    inventory = host.inventory(adopt=True)
    assert play(lab, "reclaim_devices", inventory)[0] == 0
    providers.put(provider, "traits", [])  # as Nova does when it starts without the tag
    site = write_site(
        tmp_path / "site", {"one_time_use.yml": "keep_holds: true", "flavors.yml": "[{name: a, vcpus: 1, ram: 64}]"}
    )
    for name in ("reclaim_devices", "site", "audit"):
        status, output = play(lab, name, inventory, "-e", f"site={site}")
        assert (status, "[never-burned]" in output, NAME in output) == (2, True, True), output
    assert not nova.flavors()
    status, output = play(lab, "reclaim_devices", inventory, "-e", f"one_time_use_retire={NAME}")
    assert (status, "[device-retired]" in output) == (0, True), output


def test_a_kept_hold_outlasts_a_run_without_it_and_no_slip_erases(lab, providers, tmp_path):
    host, provider = SimulatedHost(tmp_path / "host", [ADDRESS], "cmp_1"), providers.add(NAME, reserved=1)
    inventory, settings = host.inventory(), {"hold": [NAME], "keep_holds": True}
    site = write_site(tmp_path / "site", {"one_time_devices.yml": settings})
    for slip, words in ((f"site={site}", "Did you mean one_time_use.yml"), (f"one_time_use_holds={NAME}", "Did you")):
        status, output = play(lab, "reclaim_devices", inventory, "-e", slip)
        assert (status, words in output, host.erasures()) == (2, True, []), output
    (site / "one_time_devices.yml").rename(site / "one_time_use.yml")
    assert play(lab, "reclaim_devices", inventory, "-e", f"site={site}")[0] == 0
    write_site(tmp_path / "other", {"flavors.yml": "[{name: a}]"})
    status, output = play(lab, "reclaim_devices", inventory, "-e", f"site={tmp_path / 'other'}")
    assert (status, "[device-held]" in output, host.erasures(), providers.reserved(provider)) == (0, True, [], 1), (
        output
    )
    status, output = play(lab, "reclaim_devices", inventory, "-e", f"one_time_use_end_holds={NAME}")
    assert (status, "[hold-ended]" in output, providers.reserved(provider)) == (0, True, 0), output


@pytest.fixture
def old_placement(lab, nova):
    """The login of a Placement that is asked for a trait that it really does not have."""

    def without_the_trait(request):
        request.path = request.path.replace(TRAIT, f"{TRAIT}_OF_A_LATER_RELEASE")
        return request.forward()

    with Proxy(lab.url("placement"), without_the_trait) as proxy:
        yield {"cloud": nova.through(proxy, "placement")}


def test_a_placement_without_the_trait_needs_2025_2_and_an_audit_minds_only_with_devices(old_placement, tmp_path):
    for module in ("one_time_devices_info", "one_time_pool"):
        assert "needs OpenStack 2025.2" in failure_of(module, **old_placement)[0]
    host = SimulatedHost(tmp_path, [ADDRESS], "cmp_1")
    ordinary = {
        "one_time_use_src": [("one_time_use.json", json.dumps({"device_spec": [{"address": ADDRESS}]}).encode())]
    }
    plain = {"cmp_1": call_module("one_time_host", **host.options())}

    def findings(**options):
        """An earlier test may have started Ironic, which this login cannot audit."""
        found = call_module("audit_info", **options, **old_placement)["findings"]
        return [one for one in found if one["subject"] != "deploy templates and nodes"]

    assert findings(files=ordinary, device_hosts=plain) == []
    site = {"one_time_use_src": [("one_time_use.json", json.dumps({"device_spec": SPEC}).encode())]}
    for options in ({"files": site}, {"device_hosts": {"cmp_1": expected_on(host)}}):
        (finding,) = findings(**options)
        assert (finding["severity"], "needs OpenStack 2025.2" in finding["message"]) == ("error", True)


@pytest.mark.long
def test_enable_devices_waits_for_the_real_service_and_its_providers(lab, compute1, tmp_path):
    (tmp_path / "nova.conf").write_text("[DEFAULT]\n")
    inventory = compute1.inventory(device_spec=SPEC, nova_conf=str(tmp_path / "nova.conf"))
    sysfs.add_device(compute1.root, ADDRESS)  # one that the lab's Nova never reports
    status, output = play(lab, "enable_devices", inventory)
    assert (status, "not yet protected" in output, f"compute1_{ADDRESS.upper()}" in output) == (0, True, True), output
    (tmp_path / "nova.conf").write_text("[DEFAULT]\n")
    restart = json.dumps({"one_time_use_restart_command": [sys.executable, "-V"], "one_time_use_restart_timeout": 3})
    status, output = play(lab, "enable_devices", inventory, "-e", restart)
    assert (status, f"compute1_{ADDRESS.upper()}: It is one-time-use" in output) == (2, True), output
    assert f"compute1_{LAB_ADDRESSES[0].upper()}: It is" not in output


@pytest.mark.long
def test_a_restart_that_fails_is_undone_and_the_job_gets_the_cause(lab, compute1, tmp_path):
    """The restart is a stand-in, so that every ansible-core can run this. The compute node has the real one."""
    conf, log = tmp_path / "nova.conf", compute1.root / "var/log/nova/nova-compute.log"
    conf.write_text("[DEFAULT]\n")
    log.parent.mkdir(parents=True)
    restart = f"! grep -q device_spec {conf} || {{ echo 'Unhandled error: Invalid: no way' >> {log}; false; }}"
    inventory = compute1.inventory(device_spec=SPEC, nova_conf=str(conf), restart_command=["sh", "-c", restart])
    done = ansible_playbook(
        "rackwright.openstack.enable_devices", "-i", inventory, lab=lab, ANSIBLE_SHOW_CUSTOM_STATS=1
    )
    returned = " ".join(done.stdout.partition("CUSTOM STATS")[2].split())
    assert (done.returncode, conf.read_text()) == (2, "[DEFAULT]\n"), done.stdout
    assert ("Invalid: no way" in returned, "nova-compute runs again" in returned) == (True, True), done.stdout


def test_the_scan_tells_a_host_that_its_service_is_down_or_that_it_could_not_look(lab, nova):
    def scan(answer):
        with Proxy(lab.url("nova"), lambda one: answer if "os-services" in one.path else one.forward()) as proxy:
            options = {"detect_release": True, "burn": False, "host_names": [["Cmp_1", ""], ["cmp_2", ""]]}
            result = call_module("one_time_pool", cloud=nova.through(proxy, "compute"), **options)
        return core("one_time_use.model.pool").unpack_pool(result["pool"]).down_names, codes(result["findings"])

    states = {"cmp_1.example.org": "down", "cmp_2": "up"}
    services = [{"host": host, "status": "enabled", "state": state} for host, state in states.items()]
    assert (scan((200, {"services": services})), scan((403, {}))) == ((["cmp_1"], []), ([], ["not-audited"]))


def test_only_a_heartbeat_after_the_restart_counts_and_late_providers_are_waited_for(
    lab, nova, compute1, providers, monkeypatch
):
    monkeypatch.setattr(core("one_time_use.placement.restart"), "PAUSE", 0.2)
    sysfs.add_device(compute1.root, ADDRESS)
    options, answers = {"expected": [expected_on(compute1)["expected"]]}, []

    def late_provider(request):
        if "os-services" in request.path and not answers:
            answers.append(providers.add(f"compute1_{ADDRESS.upper()}"))
        return request.forward()

    def dead_service(request):
        answers[1:] = answers[1:] or ([request.forward()] if "os-services" in request.path else [])
        return answers[1] if "os-services" in request.path else request.forward()

    assert codes(failure_of("one_time_devices_info", **options)[1]["findings"]) == ["never-burned"]
    assert call_module("one_time_devices_info", check_mode=True, restart_timeout=120, **options)["findings"] == []
    with Proxy(lab.url("nova"), late_provider) as proxy:
        cloud = nova.through(proxy, "compute")
        assert call_module("one_time_devices_info", cloud=cloud, restart_timeout=120, **options)["findings"] == []
    with Proxy(lab.url("nova"), dead_service) as proxy:
        _, result = failure_of(
            "one_time_devices_info", cloud=nova.through(proxy, "compute"), restart_timeout=1, **options
        )
    assert (answers[1][1]["services"][0]["state"], codes(result["findings"])) == ("up", ["service-down"])
