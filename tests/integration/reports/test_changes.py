"""What a run changes, from the results of real services to the terminal and the files."""

import json
import sys

import pytest

from tests.support import core
from tests.support.devices import SimulatedHost
from tests.support.modules import call_module
from tests.support.playbooks import ansible_playbook
from tests.support.sites import write_site

ADDRESS = "0000:0a:00.0"
SMALL = {"name": "small", "vcpus": 1, "ram": 64, "disk": 1}


def changes(module, **options):
    """By name. Check mode gives the same."""
    results = [call_module(module, check_mode=check, **options) for check in (True, False)]
    predicted, made = (core("reports.changes").changes_in(module, None, result) for result in results)
    assert [one | {"fields": None} for one in predicted] == [one | {"fields": None} for one in made]
    return {one["name"]: one for one in made}


def losses(found):
    return {name: one["loss"] for name, one in found.items()}


def test_a_flavor_that_servers_use_and_what_a_flavor_no_longer_has_are_losses(nova):
    admin = nova.project("admin")
    nova.boot("web", nova.add_flavor("used", ram=64, vcpus=1))
    nova.add_flavor("grown", access=[admin])
    nova.add_flavor("poorer", {"hw:mem_page_size": "large", "hw:cpu_sockets": "1"}, access=[admin])
    nova.add_flavor("described")
    flavors = [
        {"name": "used", "state": "absent"},
        {"name": "grown", "ram": 4096, "is_public": True},
        {"name": "poorer", "extra_specs": {"hw:cpu_sockets": "2"}, "access": []},
        {"name": "described", "description": "for tests"},
        SMALL,
    ]
    found = changes("flavors", flavors=flavors, replace=True)
    assert losses(found) == {
        "used": "It is deleted. It is the flavor of 1 server: web.",
        "grown": "It is deleted, and created again. No server uses it. Every project can then use it.",
        "poorer": f"It loses extra_specs.hw:mem_page_size, access for {admin}.",
        "described": None,
        "small": None,
    }
    assert found["poorer"]["fields"] == [
        {"field": "extra_specs.hw:cpu_sockets", "before": "1", "after": "2"},
        {"field": "extra_specs.hw:mem_page_size", "before": "large", "after": None},
        {"field": "access", "removed": [admin], "added": []},
    ]
    assert ([one["name"] for one in found["used"]["servers"]], len(found["used"]["notes"])) == (["web"], 1)


def test_a_template_shows_each_step_and_no_secret(ironic):
    def bios(value, name="AdminPassword"):
        settings = {"settings": [{"name": name, "value": value}]}
        return {"interface": "bios", "step": "apply_configuration", "priority": 150, "args": settings}

    reset = {"interface": "bios", "step": "factory_reset", "priority": 160, "args": {}}
    for name, steps in {"SECRET": [bios("old-word")], "SHORTER": [bios("on", "Turbo"), reset], "OLD": [reset]}.items():
        ironic.add_template(f"CUSTOM_{name}", *steps)
    ironic.add_template("CUSTOM_GONE", reset)
    templates = [
        {"name": "CUSTOM_SECRET", "steps": [bios("new-word")]},
        {"name": "CUSTOM_SHORTER", "steps": [bios("off", "Turbo")]},
        {"name": "CUSTOM_NEW", "renamed_from": "CUSTOM_OLD"},
        {"name": "CUSTOM_GONE", "state": "absent"},
    ]
    found = changes("deploy_templates", templates=templates, baremetal_cloud="lab-system")
    assert losses(found) == {
        "CUSTOM_SECRET": None,
        "CUSTOM_SHORTER": "It loses steps.bios.factory_reset.",
        "CUSTOM_NEW": "The trait CUSTOM_OLD brings no steps any more.",
        "CUSTOM_GONE": "It is deleted. The trait CUSTOM_GONE brings no steps any more.",
    }
    assert found["CUSTOM_SECRET"]["fields"] == [{"field": "steps", "before": "******", "after": "******"}]
    assert ("-word" in json.dumps(found), '"off"' in json.dumps(found["CUSTOM_SHORTER"])) == (False, True)


def test_an_aggregate_that_loses_a_host_or_metadata_says_which(nova):
    nova.add_aggregate("fast", ["compute1"], ssd="true")
    found = changes("aggregates", aggregates=[{"name": "fast", "hosts": [], "metadata": {}}])
    assert losses(found) == {"fast": "It loses host compute1, metadata.ssd."}


def run_site(folder, *flags, lab=None):
    files = f"report_json={folder}/report.json report_junit={folder}/report.xml"
    done = ansible_playbook("rackwright.openstack.site", "-e", f"site={folder}/site {files}", *flags, lab=lab)
    return done, json.loads((folder / "report.json").read_text())


@pytest.mark.controller
def test_a_host_that_fails_stops_the_flavors_and_the_report_says_what_was_done(lab, nova, providers, tmp_path):
    good, bad = (SimulatedHost(tmp_path / name, [ADDRESS], name) for name in ("good", "bad"))
    providers.add(f"good_{ADDRESS.upper()}", reserved=1)
    write_site(tmp_path / "site", {"flavors.yml": [SMALL], "one_time_use.yml": {"keep_holds": False}})
    inventory = json.loads(good.inventory(bad).read_text())
    inventory["compute"]["hosts"]["bad"]["one_time_use_cloud"] = "another"
    (tmp_path / "hosts.json").write_text(json.dumps(inventory))
    done, report = run_site(tmp_path, "-i", tmp_path / "hosts.json", lab=lab)
    assert (done.returncode, nova.flavors(), good.erasures()) == (2, {}, [ADDRESS]), done.stdout
    assert (report["outcome"], report["not_reached"]) == ("failed", [{"area": "flavors", "hosts": []}])
    refused, guard = report["failures"]
    assert (refused["host"], "A run serves one cloud" in refused["message"]) == ("bad", True)
    assert (guard["host"], "devices of bad are not protected" in guard["message"]) == ("localhost", True)
    assert [(one["host"], one["action"]) for one in report["changes"]] == [
        *(("good", "clean"), (None, "update"), ("good", "record"), ("good", "release"))
    ]
    assert 'failures="2"' in (tmp_path / "report.xml").read_text()
    ending = done.stdout.partition("PLAY RECAP")[2].splitlines()
    assert [line for line in ending if line in ("Losses", "Other changes made", "Failed", "Not reached")] == [
        *("Losses", "Other changes made", "Failed", "Not reached")
    ]
    assert ending[-1].endswith("1 with a loss; 2 failures; not reached: flavors.")


@pytest.mark.controller
def test_the_report_is_true_even_if_no_host_is_left_to_run_a_task(tmp_path):
    """Nor is localhost, which --limit leaves out."""
    ssh = tmp_path / "ssh"
    ssh.write_text("#!/bin/sh\necho No route to host >&2; exit 255\n")
    ssh.chmod(0o755)
    write_site(
        tmp_path / "site", {"flavors.yml": [SMALL], "domain_device_tags.yml": {"domains": [{"name": "a", "tags": []}]}}
    )
    shared = {"ansible_ssh_executable": str(ssh), "ansible_python_interpreter": sys.executable}
    (tmp_path / "hosts.json").write_text(json.dumps({"hypervisors": {"hosts": {"a": {}, "b": {}}, "vars": shared}}))
    done, report = run_site(tmp_path, "-i", tmp_path / "hosts.json", "--limit", "a,b", "-e", "batch_size=1")
    assert (done.returncode, report["outcome"], report["release"] != "") == (4, "failed", True), done.stdout
    assert [(one["host"], "No route to host" in one["message"]) for one in report["failures"]] == [("a", True)]
    assert report["not_reached"] == [{"area": "domain_device_tags", "hosts": ["b"]}, {"area": "flavors", "hosts": []}]
    last = "rackwright: 0 changes made; 1 failure; not reached: domain_device_tags, flavors."
    assert done.stdout.splitlines()[-1] == last
