"""The playbooks that take a whole site."""

import codecs
import itertools
import json
import re
import shutil
import sys
from collections import Counter

from ansible.parsing.vault import VaultLib, VaultSecret

from tests.environment import ROOT
from tests.support import domain_xml
from tests.support.api import Requests
from tests.support.compute_host import SECRET, ComputeHost
from tests.support.devices import SimulatedHost
from tests.support.fleet import logins_in
from tests.support.libvirtd import Libvirtd
from tests.support.metadata import MetadataServer
from tests.support.oracle import ask
from tests.support.pci_host import device
from tests.support.playbooks import ansible_playbook
from tests.support.sites import site_findings, write_site

LOGIN = ("-e", "baremetal_cloud=lab-system")
LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
TEXT = "{{ 6 * 7 }}"
GO = "{{.Field}}"  # the one kind of template that a cleaning command may hold


def site(lab, folder, *flags):
    return ansible_playbook("rackwright.openstack.site", "-e", f"site={folder}", *flags, lab=lab).stdout


def untimed(output):
    """Without the lines of progress."""
    return re.sub(r"(?m)^\[.* \(\d+:\d\d\)\n", "", output)


def inventory(folder, **groups):
    path = folder / "inventory.json"
    path.write_text(json.dumps({group: {"hosts": hosts, "vars": LOCAL} for group, hosts in groups.items()}))
    return "-i", path


def test_the_example_site_is_predicted_applied_and_planned_and_then_rests(lab, ironic, tmp_path):
    ironic.add_node("metal1")
    report = ("-e", f"report_json={tmp_path}/report.json", "--diff")
    with Requests(lab) as requests:
        predicted = site(lab, "docs/examples/site", *LOGIN, *report, "--check")
    plan = json.loads((tmp_path / "report.json").read_text())
    assert (requests.writes, "hw:cpu_realtime_mask" in predicted, predicted.count("[no-host]")) == ([], True, 7)
    assert (
        predicted.partition("PLAY RECAP")[0].count("it is new, and") == 4
    )  # too large for the lab's host, or for bare metal
    assert untimed(site(lab, "docs/examples/site", *LOGIN, *report)) == re.sub(
        "(that )?would be made", "made", untimed(predicted)
    )
    assert json.loads((tmp_path / "report.json").read_text()) == plan | {"check_mode": False}
    assert (plan["check_mode"], plan["outcome"], plan["not_reached"]) == (True, "complete", [])
    areas = {"deploy_templates": 4, "node_traits": 1, "aggregates": len(ironic.aggregates()), "host_traits": 1}
    assert Counter(change["area"] for change in plan["changes"]) == areas | {"flavors": 5}
    assert (len(ironic.flavors()), len(ironic.templates()), len(ironic.node_traits()["metal1"])) == (5, 4, 5)
    assert (ironic.aggregates()["fast-disks"][0], "CUSTOM_LOCAL_SSD" in ironic.traits("compute1")) == (
        ["compute1"],
        True,
    )
    with Requests(lab) as requests:
        rested = site(lab, "docs/examples/site", *LOGIN, *report)
    assert ("changed=0" in rested, rested.splitlines()[-1]) == (True, "rackwright: 0 changes made.")
    assert len(logins_in(requests)) == 2
    plans = ansible_playbook("rackwright.openstack.deploy_plans", *LOGIN, lab=lab).stdout
    assert ("CUSTOM_BM_CONFIG_RAID_DISK_STRIPE" in plans, "0 errors, 0 warnings" in plans) == (True, True)


def test_an_error_in_the_flavors_stops_the_templates_and_the_hosts(lab, ironic, tmp_path):
    folder = write_site(tmp_path / "site", {"one_time_use.yml": "hold: [a]", "server_devices.yml": "[]"})
    encrypt(tmp_path, folder / "server_devices.yml")
    shutil.copy(ROOT / "docs/examples/site/deploy_templates.yml", folder)
    shutil.copy(ROOT / "docs/examples/flawed/flavors.yml", folder)
    hosts = inventory(tmp_path, compute={"c1": {"one_time_use_root": str(tmp_path), "one_time_use_become": False}})
    for limit in ((), ("--limit", "c1")):
        with Requests(lab) as requests:
            output = site(lab, folder, *LOGIN, *hosts, *limit)
        assert ("failed=1" in output, "flavors.yml:9" in output, "Read the host's" in output) == (True, True, False)
        assert (requests.writes, "it is encrypted" in output) == ([], True)


def test_an_extra_variable_cannot_lift_a_hold_of_the_site(tmp_path):
    folder = write_site(tmp_path / "site", {"one_time_use.yml": "hold: [a]"})
    vault = encrypt(tmp_path, folder / "one_time_use.yml")
    output = site(None, folder, *vault, *inventory(tmp_path, compute={"c1": {}}), "-e", "one_time_use_hold=")
    assert ("one_time_use_hold is given both" in output, "Run the role" in output) == (True, False), output


def test_hosts_and_servers_get_their_files_as_text_and_no_secret_shows(lab, project, providers, tmp_path):
    """Ironic has no part in this site, so it needs no login for it."""
    addresses = ["0000:0a:00.0", "0000:0b:00.0"]
    disks = SimulatedHost(tmp_path / "disks", addresses, "cmp_1")
    burned, held = (providers.add(f"cmp_1_{address.upper()}", reserved=1) for address in addresses)
    nova_conf = write_site(tmp_path / "nova", {"nova.conf": "[DEFAULT]\n"}) / "nova.conf"
    port = project.add_port("uplink")["id"]
    with (
        ComputeHost() as host,
        MetadataServer(host.listener(), SECRET),
        MetadataServer(host.outer_listener, SECRET),
        Libvirtd() as libvirtd,
    ):
        domain = libvirtd.qemu.defineXML(domain_xml.domain(domain_xml.disk("vdb", "s1")))
        profiles = disks.profiles(wipe=f'printf blank > "$1/$2.txt"; echo "{GO}" > "$1/said" # firmware-key')
        spec = {"vendor_id": 8086, "product_id": "0a54", "resource_class": "CUSTOM_NVME", "one_time_use": True}
        boot = {"flavor": "small", "image": project.api.image}
        files = {
            "flavors.csv": "Name;VCPUs;RAM;Disk;our:key\nsmall;1;64;1;a\n",
            "settings.yml": {"metadata_datapath_group": "edge", "flavors_allow": "our:*", "batch_size": "50%"},
            "one_time_use.json": {"hold": [held], "hosts": {"cmp_*": {"device_spec": spec, "profiles": profiles}}},
            "Metadata_Datapath.yaml": {"hosts": {"edge": host.options(source="list", ports=[], reconciler=False)}},
            "domain_device_tags.yml": {"domains": [{"name": "db1", "tags": [{"target": "vdb", "tag": TEXT}]}]},
            "server_devices.yml": [{"name": "web", "boot": boot, "ports": [{"port": port, "tag": TEXT}]}],
        }
        folder = write_site(tmp_path / "site", files)
        vault = encrypt(tmp_path, folder / "Metadata_Datapath.yaml", folder / "one_time_use.json")
        on_disks = {"host": "cmp_1", "root": str(disks.root), "records_dir": str(disks.records)}
        on_disks |= {"nova_conf": str(nova_conf), "become": False}
        on_edge = {"become": False, "start": False, "unit_dir": str(tmp_path), "program": str(tmp_path / "none")}
        hosts = inventory(
            tmp_path,
            compute={"cmp_1": {f"one_time_use_{name}": value for name, value in on_disks.items()}},
            edge={"sealed": {f"metadata_datapath_{name}": value for name, value in on_edge.items()}},
            hypervisors={"hv1": {"device_tags_uri": libvirtd.qemu_uri, "device_tags_become": False}},
        )
        variables = ("-e", f"one_time_use_erase=true report_json={tmp_path}/report.json report_html={tmp_path}/a.html")
        tags = ("--tags", "one_time_use,metadata_datapath,device_tags,flavors")
        output = site(lab, folder, *hosts, *vault, *variables, *tags, "-vvv", "--diff")
        recap = output[output.rindex("PLAY RECAP") :]
        assert recap.count("failed=0") == 4, output[-6000:]
        assert TEXT in domain.XMLDesc()
        assert "br-meta" in host.vsctl("list-br")
    told = output + (tmp_path / "report.json").read_text() + (tmp_path / "a.html").read_text()
    assert (SECRET in told, "firmware-key" in told) == (False, False)
    report = json.loads((tmp_path / "report.json").read_text())
    erased, *others = report["changes"]
    assert (erased["host"], erased["loss"]) == ("cmp_1", "The data on the device is erased.")
    assert list(dict.fromkeys((one["area"], one["host"], one["loss"]) for one in others)) == [
        *(("one_time_use", None, None), ("one_time_use", "cmp_1", None), ("metadata_datapath", "sealed", None)),
        *(("domain_device_tags", "hv1", None), ("flavors", None, None), ("server_devices", None, None)),
    ]
    (pci,) = (one for one in others if one["name"].endswith("[pci]"))
    assert ('"vendor_id": "8086"' in pci["fields"][0]["added"][-1], report["outcome"]) == (True, "complete")
    assert '"vendor_id": "8086"' in nova_conf.read_text()
    assert (disks.erasures(), (disks.root / "said").read_text()) == (addresses[:1], f"{GO}\n")
    assert (providers.reserved(burned), providers.reserved(held)) == (0, 1)
    (server,) = project.nova("GET", "/servers")["servers"]
    assert project.tags(server["id"]) == {port: TEXT}


def encrypt(folder, *paths):
    """As an editor on Windows saves it again. Gives the flags that open it."""
    (folder / "password").write_text("open sesame")
    for path in paths:
        envelope = VaultLib().encrypt(path.read_bytes(), VaultSecret(b"open sesame"))
        path.write_bytes(codecs.BOM_UTF8 + envelope.replace(b"\n", b"\r\n"))
    return "--vault-password-file", folder / "password"


def test_an_alias_is_judged_as_nova_judges_it(tmp_path):
    ids = {"vendor_id": "144d", "product_id": "a80a"}
    aliases = [
        *(ids, ids | {"product_id": "A80A"}, ids | {"product_id": "a80b"}, ids | {"vendor_id": "0x144d"}),
        *({"vendor_id": "144d"}, ids | {"resource_class": "nvme"}, ids | {"address": "0000:03:00.0"}),
        *({"resource_class": name} for name in ("nvme", "CUSTOM_NVME", "gpu", "CUSTOM_PCI_144D_A80A")),
        *({"resource_class": "nvme", "traits": name} for name in ("fast", "fast,red", "HW_PCI_ONE_TIME_USE")),
        *(ids | {"live_migratable": word} for word in ("yes", "no", "perhaps")),
        *(ids | {"numa_policy": word} for word in ("socket", "strict")),
        *(ids | {"device_type": word} for word in ("type-PCI", "vdpa")),
    ]
    tags = [{}, {"resource_class": "NVME"}, {"resource_class": "nvme", "traits": "CUSTOM_FAST"}]
    tags += [{"live_migratable": "true"}, {"live_migratable": "false"}]
    entries = [ids | more | {"one_time_use": "true"} for more in tags]
    cases = list(itertools.product(({"name": "a"} | alias for alias in aliases), entries))

    def verdict(alias, entry):
        flavors = [{"name": "f", "pci_passthrough:alias": "a:1"}]
        files = {"flavors.json": flavors, "one_time_use.json": {"aliases": [alias], "device_spec": [entry]}}
        codes = {finding["code"] for finding in site_findings(tmp_path / "site", files)}
        is_refused = codes & {"invalid-field", "not-in-release"}
        return "refused" if is_refused else "unmatched" if "unmatched-alias" in codes else "offered"

    answers = ask("nova_alias", {"device": device("0000:03:00.0", **ids), "cases": cases})
    assert [(case, answer) for case, answer in zip(cases, answers, strict=True) if verdict(*case) != answer] == []
    assert set(answers) == {"refused", "unmatched", "offered"}
