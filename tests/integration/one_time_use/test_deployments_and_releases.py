"""enable_devices on hosts that a deployment tool owns, and the playbooks on a Nova that does not burn."""

import json
import re

import pytest

from tests.lab import Lab
from tests.support.api import Api, Requests
from tests.support.devices import CLASS, LAB_ADDRESSES, Providers, SimulatedHost
from tests.support.modules import call_module, codes, failure_of
from tests.support.pci_host import DeployedHost, add_unit
from tests.support.playbooks import ansible_playbook

ONCE = [{"address": "0000:8a:00.0", "resource_class": "NVME", "one_time_use": True}]


def play(lab, name, inventory, *flags, **variables):
    done = ansible_playbook(f"rackwright.openstack.{name}", "-i", inventory, *flags, lab=lab, **variables)
    return done.returncode, " ".join(done.stdout.split())


def inventory_of(folder, hosts, **variables):
    path = folder / "inventory.json"
    path.write_text(json.dumps({"compute": {"hosts": {one.name: one.variables() for one in hosts}, "vars": variables}}))
    return path


def test_a_host_of_each_tool_fails_until_the_tool_has_deployed_and_nova_lists_its_devices(
    lab, nova, providers, tmp_path
):
    hosts = [DeployedHost(tmp_path, tool, tool[:4]) for tool in ("kolla-ansible", "openstack-ansible", "edpm")]
    restart = ["touch", str(tmp_path / "restarted")]
    inventory = inventory_of(tmp_path, hosts, one_time_use_device_spec=ONCE, one_time_use_restart_command=restart)
    before = [host.files() for host in hosts]
    status, output = play(lab, "enable_devices", inventory, "--diff")
    assert (status, output.count("failed=1"), "kolla-ansible reconfigure" in output) == (2, 3, True), output
    assert ("+report_in_placement = true" in output, [host.files() for host in hosts]) == (True, before), output
    for host in hosts:
        host.deploy()
    for host in hosts[:2]:
        providers.add(f"{host.name}_0000:8A:00.0")
    status, output = play(lab, "enable_devices", inventory)
    assert (output.count("changed=0"), output.count("failed=0")) == (3, 2), output
    assert ("edpm_0000:8A:00.0: It is one-time-use" in output, "restart edpm_nova_compute" in output) == (True, True)
    assert ("host-secret" in output, (tmp_path / "restarted").exists()) == (False, False)


@pytest.mark.long
def test_edpms_override_waits_for_every_host_and_check_mode_writes_none(lab, nova, tmp_path):
    hosts = [DeployedHost(tmp_path, "edpm", name) for name in ("cmp1", "cmp2")]
    inventory = inventory_of(tmp_path, hosts, one_time_use_device_spec=ONCE)
    status, output = play(lab, "enable_devices", inventory, "--check", "--diff")
    assert (status, "+device_spec" in output, hosts[0].override.exists()) == (2, True, False), output
    hosts[0].conf.write_text('[pci]\ndevice_spec = {"vendor_id": "144d"}\n')
    status, output = play(lab, "enable_devices", inventory)
    assert (status, "failed the check on cmp1" in output, hosts[0].override.exists()) == (2, True, False), output


@pytest.mark.long
def test_packages_are_restarted_by_their_unit_unless_a_command_is_given(lab, compute1, tmp_path):
    conf, log = compute1.root / "etc/nova/nova.conf", tmp_path / "restarts"
    conf.parent.mkdir(parents=True)
    add_unit(compute1.root, "usr/lib/systemd/system/openstack-nova-compute.service", "/usr/bin/nova-compute")
    (stand_in := tmp_path / "bin/systemctl").parent.mkdir()
    stand_in.write_text(f'#!/bin/sh\necho "$@" >> {log}\n')
    stand_in.chmod(0o755)
    for given in ({}, {"restart_command": [str(stand_in), "own"]}):
        conf.write_text("[DEFAULT]\n")
        inventory = compute1.inventory(device_spec=ONCE, restart_timeout=0, **given)
        status, output = play(
            lab,
            "enable_devices",
            inventory,
            "-e",
            "openstack_deployment=packages",
            PATH=f"{stand_in.parent}:/usr/bin:/bin",
        )
        assert (status, "one_time_use" in conf.read_text()) == (0, True), output
    assert log.read_text() == "restart openstack-nova-compute\nown\n"


def test_an_audit_names_the_host_with_a_second_cleaner(nova, tmp_path):
    add_unit(tmp_path, "etc/systemd/system/edpm_nova_nvme_cleaner.service", "podman start nova_nvme_cleaner")
    hosts = {"cmp1": call_module("one_time_host", **SimulatedHost(tmp_path, name="cmp1").options())}

    def rivals(**options):
        found = call_module("audit_info", device_hosts=hosts, **options)["findings"]
        return [(one["subject"], one["severity"]) for one in found if one["code"] == "rival-cleaner"]

    assert (rivals(), rivals(ignore=["rival-cleaner"])) == ([("cmp1", "warning")], [])


def test_nova_is_asked_before_a_write_and_not_for_a_pool_in_use(lab, nova):
    with Requests(lab) as idle:
        assert call_module("one_time_pool", release="2026.2")["findings"] == []
    assert [line for line in idle.lines if line.startswith("nova")] == []
    found = call_module("one_time_pool", detect_release=True)
    assert (found["release"], found["release_source"]) == ("2026.2", "detected")
    assert codes(failure_of("one_time_pool", detect_release=True, release="2025.2")[1]["findings"]) == ["wrong-release"]
    assert codes(call_module("one_time_pool", release="2025.1")["findings"]) == ["wrong-release"]


@pytest.mark.long
def test_on_nova_31_no_device_is_burned_and_enable_reclaim_and_audit_say_so(tmp_path, monkeypatch):
    with Lab(tmp_path / "lab", release="2025.1") as lab:
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(lab.clouds_file))
        monkeypatch.setenv("OS_CLOUD", "lab")
        lab.start("nova", "neutron", "glance")
        api = Api(lab)
        providers, host = Providers(api), SimulatedHost(tmp_path / "host")
        api.boot("tenant", api.add_flavor("nvme", {"pci_passthrough:alias": "nvme:1"}))
        made = providers.of_the_lab().values()
        used = [providers.call("GET", f"/resource_providers/{one}/usages")["usages"][CLASS] for one in made]
        assert (sum(used), sum(map(providers.reserved, made))) == (1, 0)
        conf = tmp_path / "nova.conf"
        conf.write_text("[DEFAULT]\n")
        spec = [{"address": address, "resource_class": "NVME", "one_time_use": True} for address in LAB_ADDRESSES]
        inventory = host.inventory(device_spec=spec, nova_conf=str(conf))
        status, output = play(lab, "enable_devices", inventory)
        assert (status, "code: not-in-release" in output, conf.read_text()) == (2, True, "[DEFAULT]\n"), output
        assert "needs OpenStack 2025.2 or later. The Nova of 2025.1" in output
        status, output = play(lab, "reclaim_devices", inventory)
        assert (status, "needs OpenStack 2025.2" in output, host.erasures()) == (2, True, []), output
        looked = call_module("one_time_host", **host.options(device_spec=spec))
        found = call_module("audit_info", device_hosts={"compute1": looked})["findings"]
        never = [one for one in found if one["code"] == "never-burned" and "needs OpenStack 2025.2" in one["message"]]
        assert len(never) == len(LAB_ADDRESSES)
        ordinary = [{"address": LAB_ADDRESSES[0], "managed": False}]
        status, output = play(lab, "enable_devices", host.inventory(device_spec=ordinary, nova_conf=str(conf)))
        assert (status, "managed" in conf.read_text()) == (0, True), output


@pytest.mark.long
def test_a_sites_settings_name_the_tool_for_site_and_audit(lab, nova, providers, tmp_path):
    hosts = [DeployedHost(tmp_path, "kolla-ansible", name) for name in ("cmp1", "cmp2")]
    site, inventory = tmp_path / "site", inventory_of(tmp_path, hosts)
    inventory.write_text(
        re.sub(r'"(openstack_deployment|one_time_use_override_dir)"', r'"unused_\1"', inventory.read_text())
    )
    site.mkdir()
    for name, content in {
        "settings": {"openstack_deployment": "kolla", "one_time_use_override_dir": "../overrides"},
        "one_time_use": {"device_spec": ONCE},
        "flavors": [{"name": "nvme", "ram": 512, "vcpus": 1, "disk": 1}],
    }.items():
        (site / f"{name}.yml").write_text(json.dumps(content))
    status, output = play(lab, "site", inventory, "-e", f"site={site}")
    assert (status, "[not-deployed]" in output, list(nova.flavors())) == (2, True, []), output
    assert [host.override.exists() for host in hosts] == [True, True]
    hosts[0].deploy()
    providers.add("cmp1_0000:8A:00.0")
    status, output = play(lab, "site", inventory, "-e", f"site={site}")
    assert (status, "devices of cmp2 are not protected" in output, list(nova.flavors())) == (2, True, []), output
    status, output = play(lab, "audit", inventory, "-e", f"site={site}")
    assert (status, "cmp2_0000:8A:00.0" in output, "nova.conf has no tag" in output) == (2, True, True), output
