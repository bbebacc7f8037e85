"""The job templates that work on hosts, under forks, in batches and in slices. The devices and guests are made up."""

import json
from contextlib import ExitStack

import pytest

from tests.support.awx import joined
from tests.support.compute_host import ComputeHost, Vm
from tests.support.devices import SimulatedHost
from tests.support.domain_xml import disk, domain
from tests.support.guest_tree import GuestTree, tagged_disk
from tests.support.libvirtd import Libvirtd
from tests.support.metadata import MetadataServer
from tests.support.modules import codes
from tests.support.sites import write_site

ADDRESS = "0000:0a:00.0"
NO_SITE = {"site": ""}


def prefixed(prefix, **variables):
    return {f"{prefix}_{name}": value for name, value in variables.items()}


def of_all_slices(jobs, name):
    """What a later node of a workflow finds under the names that end in a job's number."""
    return [value for key, value in joined(jobs).items() if key.removeprefix(f"{name}_").isdigit()]


def compute_hosts(awx, lab, folder, count, **more):
    hosts = [SimulatedHost(folder / f"cmp{number}", [ADDRESS], f"cmp{number}") for number in range(count)]
    awx.log_in_to(lab)
    options = {host.name: prefixed("one_time_use", **host.options(become=False, **more)) for host in hosts}
    awx.add_hosts("compute", options)
    return hosts


def burned_device(providers, host):
    return providers.add(f"{host.name}_{ADDRESS.upper()}", reserved=1)


@pytest.mark.long
def test_the_schedule_in_slices_and_batches_erases_and_returns_each_thing_once(awx, lab, providers, tmp_path):
    hosts = compute_hosts(awx, lab, tmp_path, 3, erase=False)
    burned = [burned_device(providers, host) for host in hosts[:2]]
    held = burned_device(providers, hosts[2])
    providers.add("down_0000:0B:00.0", inventories={})  # every batch finds it again
    (awx.project / "site").mkdir()
    (awx.project / "site/one_time_use.yml").write_text("hold: [cmp2_*]\n")

    jobs = [job.expect("successful") for job in awx.run_schedule({"batch_size": "1"}, job_slice_count=2)]
    assert [job.batches for job in jobs] == [2, 1]
    assert [host.erasures() for host in hosts] == [[ADDRESS], [ADDRESS], []]
    assert [providers.reserved(one) for one in (*burned, held)] == [0, 0, 1]
    cleaned = [[one["uuid"] for one in cleanings] for cleanings in of_all_slices(jobs, "one_time_use_cleanings")]
    assert cleaned == [burned[:1], burned[1:]]
    for job, findings in zip(jobs, of_all_slices(jobs, "one_time_use_findings"), strict=True):
        assert (job.artifacts["one_time_use_findings"], codes(findings).count("unreadable-device")) == (findings, 1)


def test_without_an_answer_nothing_is_erased_and_a_name_for_all_hosts_is_refused(awx, lab, providers, tmp_path):
    hosts = compute_hosts(awx, lab, tmp_path, 2, erase=True)
    burned = burned_device(providers, hosts[1])
    awx.variables = {"one_time_use_host": "of-another-slice"}
    del awx.hosts["cmp0"]["one_time_use_host"]
    (awx.project / "site").mkdir()
    (awx.project / "site/flavors.yml").write_text("- {name: a}\n")
    job = awx.launch("reclaim_devices", forks=2).expect("failed")
    assert (hosts[1].erasures(), providers.reserved(burned)) == ([], 1)
    assert "one_time_use_host=of-another-slice is set for the whole job" in job.output
    assert [one["subject"] for one in job.artifacts["one_time_use_findings"]] == [f"cmp1_{ADDRESS.upper()}"]
    assert set(job.artifacts) == {"one_time_use_cleanings", "one_time_use_findings"}


def test_enable_devices_returns_the_outcome_of_a_good_and_a_bad_host(awx, lab, providers, tmp_path):
    hosts = compute_hosts(awx, lab, tmp_path, 2)
    burned_device(providers, hosts[0])
    for host, address in zip(hosts, (ADDRESS, "nonsense"), strict=True):
        (host.root / "nova.conf").write_text("[DEFAULT]\n")
        spec = [{"address": address, "resource_class": "NVME", "one_time_use": True}]
        restart = ["touch", str(host.root / "restarted")]
        settings = {"device_spec": spec, "nova_conf": str(host.root / "nova.conf"), "restart_command": restart}
        awx.hosts[host.name] |= prefixed("one_time_use", **settings)
    of_the_first = {"device_spec": awx.hosts["cmp0"].pop("one_time_use_device_spec")}
    write_site(awx.project / "site", {"one_time_use.yml": {"hosts": {"cmp0": of_the_first}}})
    good, bad = map(awx.launch("enable_devices").expect("failed").artifacts["one_time_use_settings"].get, awx.hosts)
    assert (good["changed"], good["failed"], bad["changed"], bad["failed"]) == (True, False, False, True)
    assert "nonsense" in json.dumps(bad["findings"])
    assert ["one_time_use" in (host.root / "nova.conf").read_text() for host in hosts] == [True, False]
    assert [(host.root / "restarted").exists() for host in hosts] == [True, False]


def test_tag_devices(awx):
    with Libvirtd() as daemon:
        shared = {"uri": daemon.qemu_uri, "become": False, "ignore": ""}
        targets = {"hv0": "vda", "hv1": "vdz"}
        guests = [daemon.qemu.defineXML(domain(disk("vda", name), name=name)) for name in targets]
        listed = {name: [{"name": name, "tags": [{"target": one, "tag": "db"}]}] for name, one in targets.items()}
        awx.add_hosts("kvm", {"hv0": {}, "hv1": {"device_tags_domains": listed["hv1"]}})
        files = {"domain_device_tags.yml": {"hosts": {"hv0": {"domains": listed["hv0"]}}}}
        write_site(awx.project / "site", files | {"settings.yml": prefixed("device_tags", **shared)})
        job = awx.launch("tag_devices", {"batch_size": "50%"}).expect("failed")
        assert (job.batches, ['"db"' in guest.XMLDesc() for guest in guests]) == (2, [True, False])
    good, bad = map(job.artifacts["device_tags_outcomes"].get, targets)
    assert (good["failed"], [change["name"] for change in good["changes"]]) == (False, ["hv0: persistent tags"])
    assert (bad["failed"], "vdz" in bad["message"], "vdz" in json.dumps(bad["findings"])) == (True, True, True)


def test_guest_roles(awx, tmp_path):
    guests = {}
    for name in ("vm0", "vm1"):
        tree = GuestTree(tmp_path / name)
        tree.disk("vdb", "data")
        tree.publish(tagged_disk("data", name))
        places = {"root": str(tree.root), "sources": [str(tree.source)]}
        guests[name] = prefixed("guest_device_roles", **places, become=False, required=["vm0"])
    awx.add_hosts("guests", guests)
    job = awx.launch("guest_roles", NO_SITE).expect("failed")
    good, bad = map(job.artifacts["guest_device_roles_outcomes"].get, guests)
    assert (good["failed"], list(good["roles"]["disks"]), bad["failed"]) == (False, ["vm0"], True)
    assert "vm0" in bad["message"]


def test_metadata_datapath_signs_with_the_secret_of_the_credential(awx, tmp_path):
    secret, vm = "a {{ secret }}: 'with' \"marks\" #é", Vm("web", 5, "fa:16:3e:00:00:01", "10.4.0.5")
    awx.add_credential("metadata", "Nova metadata secret", secret=secret)
    with ExitStack() as stack:
        host = stack.enter_context(ComputeHost())
        for listener in (host.listener(), host.outer_listener):
            stack.enter_context(MetadataServer(listener, secret))
        guest, options = host.plug(vm), host.options()
        del options["metadata_proxy_shared_secret"]
        places = {"state_dir": options.pop("state_dir"), "program": f"{tmp_path}/bin/run", "unit_dir": str(tmp_path)}
        stated = options | {"state_dir": places.pop("state_dir"), "source": "list", "ports": [vm.entry]}
        files = {"metadata_datapath.yml": {"hosts": {"cmp[01]": stated}}}
        write_site(awx.project / "site", files | {"settings.yml": prefixed("metadata_datapath", start=False)})
        good = prefixed("metadata_datapath", **places, become=False)
        bad = good | {"metadata_datapath_program": "not absolute"}
        awx.add_hosts("compute", {"cmp0": good, "cmp1": bad, "cmp2_is_left_alone": bad})
        jobs = awx.launch("metadata_datapath", job_slice_count=2)
        assert [job.status for job in jobs] == ["successful", "failed"], jobs[0].output
        assert guest.identity() == vm.instance_id
    health = {name: told for part in of_all_slices(jobs, "metadata_datapath_health") for name, told in part.items()}
    assert {name: (told["healthy"], told["served"]) for name, told in health.items()} == {
        "cmp0": (True, 1),
        "cmp1": (False, 0),
    }
