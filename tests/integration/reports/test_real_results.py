"""The page takes what the modules really return."""

import re

from tests.support.compute_host import SECRET, ComputeHost
from tests.support.datapath import VM1, apply, health, listed
from tests.support.metadata import MetadataServer
from tests.support.modules import call_module
from tests.support.reports import report


def words_of(folder, findings, sections):
    report(findings, sections, html=str(folder / "page.html"))
    return " ".join(re.sub(r"<[^>]*>", " ", (folder / "page.html").read_text().partition("<body>")[2]).split())


def test_the_results_of_a_cloud(ironic, providers, tmp_path):
    ironic.add_node("metal1", ["CUSTOM_RESET"])
    ironic.add_template("CUSTOM_RESET", {"interface": "bios", "step": "factory_reset", "priority": 150, "args": {}})
    ironic.add_flavor("bm", {"resources:CUSTOM_COMPUTE_A": "1", "trait:CUSTOM_RESET": "required"})
    ironic.add_flavor("small")
    ironic.add_flavor("huge", vcpus=90_000)
    providers.reserve(providers.add("cmp9_0000:01:00.0"))
    placed, planned = call_module("flavor_fit_info"), call_module("deploy_plan_info", baremetal_cloud="lab-system")
    devices = call_module("one_time_devices_info")["devices"]
    sections = {"fit": placed["flavors"], "plans": planned["flavors"], "devices": devices}
    words = words_of(tmp_path, placed["findings"] + planned["findings"], sections)
    assert re.search(r"fits small \d+ more servers on 1 host compute1", words), words
    assert re.search(r"no host huge compute1\b[^.]* VCPU[^.]* 90,?000", words), words
    assert "On metal1 0 of 1 available 150 bios.factory_reset CUSTOM_RESET 100 deploy.deploy" in words
    assert "burned cmp9_0000:01:00.0 CUSTOM_NVME" in words


def test_the_results_of_a_compute_host(tmp_path):
    with ComputeHost() as host, MetadataServer(host.outer_listener, SECRET):
        results = {"before": health(host)}
        host.plug_idle([VM1])
        apply(host, ports=listed(VM1))
        host.kill_haproxy()
        results["after"] = health(host)
    words = words_of(tmp_path, [], {"datapath": results})
    assert "unhealthy after 1 port, haproxy is stopped, reconciler is stopped" in words
    assert "not set up before" in words
