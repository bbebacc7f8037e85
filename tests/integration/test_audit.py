"""The playbooks audit and export, and their modules."""

import json

import pytest
import yaml

from tests.support import core, plugin
from tests.support.api import Requests
from tests.support.modules import call_module, codes, converge, errors, failure_of
from tests.support.playbooks import ansible_playbook
from tests.support.proxy import Proxy
from tests.support.templates import bios, raid, step, template

LOGIN = {"baremetal_cloud": "lab-system"}
SECRET = "hunter2"
METAL = {"resources:CUSTOM_COMPUTE_A": "1", "resources:VCPU": "0", "resources:MEMORY_MB": "0", "resources:DISK_GB": "0"}
AWKWARD = [
    "no",
    "1.10",
    "{{ x }}",
    "null",
    "~",
    "010",
    "1:30",
    "2024-01-01",
    "a: b #c",
    "*a",
    "é \U0001f600",
    "",
    " x ",
]


def files_of(**lists):
    return {option: [(f"{option}.yml", yaml.safe_dump(data).encode())] for option, data in lists.items()}


def drift_of(result):
    return {(one["area"], one["name"], one["action"]) for one in result["sections"]["drift"]}


def subjects(result, code):
    return [finding["subject"] for finding in result["findings"] if finding["code"] == code]


def test_drift_is_what_the_modules_would_change_and_what_the_site_lacks(lab, ironic):
    for name in ("same", "edited", "grown", "gone", "stray", "old.pruned"):
        ironic.add_flavor(name, access=[ironic.project("tenant")] if name in ("same", "edited") else None)
    for name in ("SAME", "EDITED", "FORMER", "STRAY"):
        ironic.add_template(f"CUSTOM_{name}", bios())
    ironic.add_node("n1", ["CUSTOM_SAME", "CUSTOM_THEIRS"])
    ironic.add_node("n2", ["CUSTOM_SAME"])
    flavors = [
        {"name": "same", "access": ["tenant"]},
        {"name": "edited", "access": ["admin"]},
        {"name": "grown", "ram": 4096},
        {"name": "gone", "state": "absent"},
        {"name": "new", "vcpus": 1, "ram": 512},
    ]
    templates = [
        template(bios(), name="CUSTOM_SAME"),
        template(raid(), step("deploy.site_join", password=SECRET), name="CUSTOM_EDITED"),
        {"name": "CUSTOM_RENAMED", "renamed_from": "CUSTOM_FORMER"},
    ]
    traits = [{"nodes": "*", "traits": ["CUSTOM_SAME"]}, {"nodes": "n2", "traits": ["CUSTOM_EDITED"]}]
    files = files_of(flavors_src=flavors, templates_src=templates, node_traits_src=traits)
    with Requests(lab) as requests:
        result = call_module("audit_info", drift=True, prune_flavors=["old.*"], files=files, **LOGIN)
    assert (requests.writes, len(requests.to("nova", "flavors/detail")), SECRET in str(result)) == ([], 1, False)

    pruning = {"replace": True, "prune": True, "prune_pattern": ["old.*"]}
    predicted = {
        "flavors": call_module("flavors", check_mode=True, flavors=flavors, **pruning),
        "deploy_templates": call_module("deploy_templates", check_mode=True, templates=templates, **LOGIN),
        "node_traits": call_module("node_traits", check_mode=True, assignments=traits, **LOGIN),
    }
    changes = {
        (area, one["name"], one.get("action", "update")) for area in predicted for one in predicted[area]["changes"]
    }
    unmanaged = {("flavors", "stray"), ("deploy_templates", "CUSTOM_STRAY"), ("node_traits", "n1")}
    assert (len(changes), drift_of(result)) == (8, changes | {(*one, "unmanaged") for one in unmanaged})
    told = {finding["subject"]: finding for finding in result["findings"] if finding["code"] == "drift"}
    assert (len(told), "CUSTOM_THEIRS" in told["n1"]["message"], "in ram" in told["grown"]["message"]) == (
        11,
        True,
        True,
    )
    assert (told["grown"]["file"], told["grown"]["line"]) == ("flavors_src.yml", 7)


def test_a_list_with_an_error_shows_no_false_drift_and_the_others_are_still_compared(ironic):
    ironic.add_flavor("small")
    ironic.add_template("CUSTOM_A", bios())
    result = call_module("audit_info", drift=True, files=files_of(flavors_src=[{"nmae": "small"}]), **LOGIN)
    assert drift_of(result) == {("deploy_templates", "CUSTOM_A", "unmanaged")}
    assert (subjects(result, "not-audited"), bool(errors(result["findings"]))) == (["drift of the flavors"], True)


@pytest.mark.parametrize(
    ("logins", "sections", "left_out"),
    [
        ({"cloud": "lab"}, ["devices", "fit"], ["deploy templates and nodes"]),
        ({"cloud": "lab", "baremetal_cloud": "no-such-cloud"}, ["devices", "fit"], ["deploy templates and nodes"]),
        ({"cloud": "lab-system"}, ["plans"], ["flavors", "one-time-use devices"]),
        ({"cloud": "lab-member"}, [], ["fit", "deploy templates and nodes", "one-time-use devices"]),
    ],
)
def test_each_login_gets_what_it_may_read(ironic, logins, sections, left_out):
    ironic.add_flavor("typo", {"hw_cpu_policy": "dedicated"})
    result = call_module("audit_info", **logins)
    assert (sorted(result["sections"]), subjects(result, "not-audited")) == (sections, left_out)
    assert subjects(result, "unknown-key") == ([] if "flavors" in left_out else ["typo"])


def test_a_cloud_without_ironic_gets_no_complaint_unless_its_site_has_templates(ironic, tmp_path):
    ironic.add_flavor("small")
    (service,) = ironic("keystone", "GET", "/services?type=baremetal")["services"]
    ironic("keystone", "PATCH", f"/services/{service['id']}", {"service": {"enabled": False}})
    try:
        audited, exported = call_module("audit_info"), call_module("site_export", dest=str(tmp_path))
        compared = call_module("audit_info", drift=True, files=files_of(templates_src=[template(bios())]))
    finally:
        ironic("keystone", "PATCH", f"/services/{service['id']}", {"service": {"enabled": True}})
    assert (sorted(audited["sections"]), audited["findings"]) == (["devices", "fit"], [])
    assert (exported["exported"], exported["findings"]) == ({"flavors": 1}, [])
    assert subjects(compared, "not-audited") == ["deploy templates and nodes"]


def test_a_service_that_is_down_is_a_finding_of_an_audit_and_fails_an_export(lab, ironic, tmp_path, monkeypatch):
    monkeypatch.setattr(core("cloud"), "_PAUSES", (0, 0))

    def down(request):
        return request.forward() if request.path.rstrip("/") in ("", "/v1", "/v2.1") else (503, None)

    ironic.add_flavor("small")
    with Proxy(lab.url("ironic"), down) as baremetal, Proxy(lab.url("nova"), down) as compute:
        login = {"baremetal_cloud": ironic.through(baremetal, "baremetal", "lab-system")}
        result = call_module("audit_info", hold=["no-such-device"], **login)
        assert (codes(result["findings"]), sorted(result["sections"])) == (
            ["not-audited", "unmatched-hold"],
            ["devices", "fit"],
        )
        assert "answered 503" in failure_of("site_export", dest=str(tmp_path / "site"), **login)[0]
        assert "answered 503" in failure_of("audit_info", cloud=ironic.through(compute, "compute"))[0]
    assert not (tmp_path / "site").exists()


def test_the_audit_playbook_reports_every_part_and_every_host_and_writes_nothing(lab, ironic, tmp_path):
    ironic.add_flavor("typo", {"hw_cpu_policy": "dedicated"})
    ironic.add_flavor("{{ 6 * 7 }}", METAL | {"trait:CUSTOM_A": "required"})
    ironic.add_template("CUSTOM_A", raid())
    ironic.add_node("n1", ["CUSTOM_A"])
    (tmp_path / "site").mkdir()
    (tmp_path / "site/flavors.yml").write_text("- {name: typo, description: Other}\n")
    (tmp_path / "site/deploy_templates.yml").write_text("- {name: CUSTOM_A, steps_src: .steps.json}\n")
    (tmp_path / "site/.steps.json").write_text(json.dumps([raid()]))
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged/settings.json").write_text("{")
    local = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}
    hosts = {
        "plain": local | {"metadata_datapath_state_dir": str(tmp_path / "nothing")},
        "damaged": local | {"metadata_datapath_state_dir": str(tmp_path / "damaged")},
        "away": {"ansible_ssh_executable": str(tmp_path / "ssh")},
    }
    (tmp_path / "ssh").write_text("#!/bin/sh\necho 'No route to host' >&2\nexit 255\n")
    (tmp_path / "ssh").chmod(0o755)
    (tmp_path / "hosts.json").write_text(json.dumps({"compute": {"hosts": hosts}}))
    answers = "site=site cloud= baremetal_cloud=lab-system metadata_datapath_become=false site_ignore=no-host,no-node"
    reports = "report_json=audit.json report_html=audit.html"
    with Requests(lab) as requests:
        done = ansible_playbook(
            "rackwright.openstack.audit", "-i", "hosts.json", "-e", answers, "-e", reports, lab=lab, cwd=tmp_path
        )
    assert (done.returncode, requests.writes) == (2, []), done.stdout
    findings = json.loads((tmp_path / "audit.json").read_text())["findings"]
    assert sorted((one["code"], one["subject"]) for one in findings) == [
        ("drift", "n1"),
        ("drift", "typo"),  # its description
        ("drift", "typo"),  # its unstated spec
        ("drift", "{{ 6 * 7 }}"),
        ("not-audited", "away"),
        ("not-audited", "damaged"),
        ("unknown-key", "typo"),
    ]
    page = (tmp_path / "audit.html").read_text()
    assert [
        words for words in ("raid.apply_configuration", "CUSTOM_NVME", "plain", "No route") if words not in page
    ] == []


@pytest.mark.long
def test_an_export_with_awkward_text_is_checked_and_applied_back_with_no_change(lab, ironic, tmp_path):
    specs = {f"acme:{number}": text for number, text in enumerate([*AWKWARD, "a\nb", "a\x85b\u2028"])}
    for name in AWKWARD[:3]:
        ironic.add_flavor(name, specs | {"1.10": "on"}, [ironic.project("tenant")], description=name)
    ironic.add_flavor("nobody", access=[], id="010", swap=512, rxtx_factor=1.5)
    join = step("deploy.site_join", password=SECRET, url=f"https://root:{SECRET}@bmc/", words=AWKWARD, on=True, x=1e20)
    ironic.add_template(
        "CUSTOM_A", bios(AdminPassword=SECRET, Turbo="off"), join, extra={"no": "1.10", "token": SECRET}
    )
    ironic.add_node("no", ["CUSTOM_A"])
    ironic.add_node("1.10", ["CUSTOM_A"])
    ironic.add_node(None, ["CUSTOM_A", "HW_CPU_X86_VMX"])

    def run(playbook, *more):
        arguments = ("-e", "site=new/site baremetal_cloud=lab-system", *more)
        done = ansible_playbook(f"rackwright.openstack.{playbook}", *arguments, lab=lab, cwd=tmp_path)
        assert (done.returncode, SECRET in done.stdout) == (0, False), done.stdout
        return done.stdout

    folder = tmp_path / "new/site"
    with Requests(lab) as requests:
        assert "vars/allow.yml" in run("export", "--diff")
        assert "changed=0" in run("site")  # which begins with the check
        (folder / "settings.yml").unlink()
        run("check", "-e", "@new/site/vars/allow.yml")
    assert requests.writes == []
    texts = {path.stem: path.read_text() for path in folder.glob("*.yml")}
    assert SECRET not in str(texts)
    flavors = {flavor["name"]: flavor for flavor in yaml.safe_load(texts["flavors"])["flavors"]}
    live = ironic.flavors()
    assert {name: (one["extra_specs"], one["access"]) for name, one in flavors.items()} == {
        name: (one["extra_specs"], ["tenant" for _ in one["access"]]) for name, one in live.items()
    }
    assert yaml.safe_load(texts["deploy_templates"])["templates"][0]["steps"][1]["args"]["words"] == AWKWARD
    files = {f"{kind.removeprefix('deploy_')}_src": [(f"{kind}.yml", text.encode())] for kind, text in texts.items()}
    assert drift_of(call_module("audit_info", drift=True, files=files, **LOGIN)) == set()


def test_an_export_is_predicted_rests_and_overwrites_only_on_request(lab, ironic, tmp_path):
    folder = tmp_path / "site"
    options = {"dest": str(folder), **LOGIN}
    ironic.add_flavor("small")
    call_module("site_export", check_mode=True, **options)
    assert not folder.exists()
    assert converge(lab, "site_export", **options)["changes"] == [{"name": "flavors.yml", "action": "create"}]

    ironic.delete_flavors()
    ironic.add_template("CUSTOM_A", bios())
    ironic.add_node("n1", ["CUSTOM_A"])
    own = folder / "deploy_templates.yaml"
    own.write_text(f"# was {SECRET}\n" + yaml.safe_dump([template(step("deploy.site_join", password=SECRET))]))
    own.chmod(0o600)
    before = {path: path.read_text() for path in folder.iterdir()}
    assert "flavors.yml and deploy_templates.yaml, so nothing was written" in failure_of("site_export", **options)[0]
    assert {path: path.read_text() for path in folder.iterdir()} == before

    result = converge(lab, "site_export", overwrite=True, **options)
    assert (SECRET in str(result), "site_join" in str(result["diff"]), own.stat().st_mode & 0o777) == (
        False,
        True,
        0o600,
    )
    assert sorted(path.name for path in folder.iterdir()) == [own.name, "flavors.yml", "node_traits.yml"]
    assert yaml.safe_load((folder / "flavors.yml").read_text()) == {"flavors": []}


def test_an_export_names_what_it_leaves_out_and_what_check_will_refuse(ironic, tmp_path):
    ironic.add_flavor("odd", {"hw:cpu_policy": "dedicatd"}, id="detail")
    ironic.add_template("CUSTOM_A", bios())
    (tmp_path / "deploy_templates.yml").write_text("mine")
    result = call_module("site_export", dest=str(tmp_path), overwrite=True)
    assert (codes(result["findings"]), errors(result["findings"])) == (
        ["invalid-field", "invalid-value", "not-audited"],
        [],
    )
    (flavor,) = yaml.safe_load((tmp_path / "flavors.yml").read_text())["flavors"]
    assert ("id" in flavor, flavor["ram"], (tmp_path / "deploy_templates.yml").read_text()) == (False, 2048, "mine")


def test_the_findings_of_a_datapath_name_their_host():
    found = {"severity": "error", "code": "datapath-drift", "subject": "datapath", "message": "datapath: gone."}
    results = {host: {"configured": True, "healthy": False, "findings": [found]} for host in ("c1", "c2")}
    joined = plugin("filter.datapath_health").datapath_health(results)
    assert ([one["message"] for one in joined["findings"]], joined["hosts"]) == (["c1: gone.", "c2: gone."], results)
    assert plugin("filter.datapath_health").datapath_health(results, ignore=["drift, datapath-drift"])["findings"] == []
