"""Host trees laid out as packages, Kolla-Ansible, OpenStack-Ansible and EDPM lay them out. No such tool runs."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import jinja2
import pytest
import yaml

from tests.support import sysfs
from tests.support.devices import SimulatedHost
from tests.support.modules import Failure, call_module, codes, errors, failure_of
from tests.support.pci_host import DeployedHost, PciHost, add_unit, spec_lines
from tests.support.scans import ADDRESS, clean, device, outcome, pool_of, tend, verdict

KOLLA, OSA, EDPM = TOOLS = ("kolla-ansible", "openstack-ansible", "edpm")
PLAIN = {"vendor_id": "144d", "product_id": "a80a", "resource_class": "CUSTOM_NVME"}
ONCE, GPU = PLAIN | {"one_time_use": "true"}, {"vendor_id": "10de", "product_id": "20b5"}
BURNED = [{"address": ADDRESS, "resource_class": "CUSTOM_NVME", "state": "burned"}]
REPORTING = "report_in_placement = true\n"


def refusal(host, entries, **options):
    """Of a run that leaves the overrides as they were."""

    def files():
        return {path: path.read_bytes() for path in host.overrides.rglob("*") if path.is_file()}

    before = files()
    with pytest.raises(Failure) as caught:
        host.render(entries, **options)
    assert files() == before
    return str(caught.value)


@pytest.mark.parametrize(
    ("tool", "command", "unit"),
    [
        (KOLLA, "kolla-ansible reconfigure", "kolla-nova_compute-container"),
        (OSA, "openstack-ansible openstack.osa.nova", "nova-compute"),
        (EDPM, "oc set data configmap/nova-extra-config", "edpm_nova_compute"),
    ],
)
def test_only_the_override_is_written_and_only_a_deploy_makes_the_host_green(tmp_path, tool, command, unit):
    host = DeployedHost(tmp_path, tool)
    before = host.files()
    predicted = host.render([ONCE], check_mode=True)
    assert list(host.overrides.iterdir()) == []
    result = host.render([ONCE])
    assert (result, result["changes"]) == (predicted, [{"name": str(host.override), "action": "create"}])
    (finding,) = errors(result["findings"])
    assert (finding["code"], "not protected" in finding["message"], command in finding["message"]) == (
        "not-deployed",
        True,
        True,
    )
    again = host.render([ONCE])
    assert (again["changed"], again["findings"], host.files()) == (False, result["findings"], before)
    _, failed = failure_of("nova_pci_config", device_spec=[ONCE], **host.options)
    assert (failed["changed"], codes(errors(failed["findings"]))) == (False, ["not-deployed"])

    def marked():
        return [one["address"] for one in call_module("one_time_host", **host.options)["expected"]["devices"]]

    assert marked() == []
    host.deploy()
    green = call_module("nova_pci_config", device_spec=[ONCE], **host.options)
    assert (green["changed"], green["findings"], green["restart_command"]) == (
        False,
        [],
        ["systemctl", "restart", unit],
    )
    assert (host.render([ONCE])["findings"], marked()) == ([], ["0000:03:00.0", ADDRESS])


@pytest.mark.parametrize("tool", TOOLS)
def test_an_override_that_would_lose_a_burn_is_refused(tmp_path, tool):
    host = DeployedHost(tmp_path, tool)
    host.render([ONCE])
    host.deploy()
    for devices in (BURNED, None):
        assert "would delete its provider" in refusal(host, [GPU], checking={"devices": devices})
    assert "empty list" in refusal(host, [])
    host.override.unlink()
    assert host.render([GPU], {"force": True}, force=True)["changed"]
    assert REPORTING in host.override.read_text()


def test_an_override_needs_the_hosts_verdict_on_the_same_list_and_a_folder_that_exists(tmp_path):
    host = DeployedHost(tmp_path, EDPM)
    options = {"deployment": EDPM, "name": "cmp1", "checked": host.check([ONCE])["checked"], "device_spec": [ONCE]}
    for change, words in [
        ({"device_spec": [GPU]}, "has not passed"),
        ({"checked": "x"}, "cannot be read"),
        ({"deployment": "packages"}, "Only these"),
        ({"override_dir": None}, "no folder of overrides"),
        ({"override_dir": "overrides"}, "full path"),
        ({"override_dir": str(tmp_path / "overides")}, "not a folder on the controller"),
        ({"name": "../cmp1"}, "no host's name"),
        ({"path": "/var/lib/openstack/nova/20-nova-own.conf"}, "would replace the other settings"),
    ]:
        assert words in failure_of("nova_pci_override", **{"override_dir": str(host.overrides)} | options | change)[0]
    assert list(host.overrides.iterdir()) == []


@pytest.mark.parametrize("tool", [KOLLA, OSA])
def test_the_entries_that_an_override_replaces_are_named(tmp_path, tool):
    found = DeployedHost(tmp_path, tool, pci=spec_lines(GPU)).check([ONCE])["findings"]
    assert any("no longer offers 0000:ca:00.0" in one["message"] for one in found)


def test_the_whitelist_of_kollas_template_outlasts_the_override(tmp_path):
    for name, entry, code in (("a", PLAIN, "never-burned"), ("b", {"devname": "eth9"}, "invalid-device-spec")):
        host = DeployedHost(tmp_path, KOLLA, name, spec_lines([entry], key="passthrough_whitelist"))
        assert codes(errors(failure_of("nova_pci_config", device_spec=[ONCE], **host.options)[1]["findings"])) == [code]


@pytest.mark.parametrize(
    "text",
    [
        "[libvirt]\npassword = {{ own_secret }}",
        '[pci]\r\n# old\r\ndevice_spec = {}\r\nalias = {"name": "{{ own_secret }}"}\r\nreport_in_placement = no\r\n',
        "{% if gpu %}\n[pci]\nalias = a\n  b\n{% endif %}\n{# a\nnote #}\n[libvirt]\npassword = own_secret\n",
        "[pci]\n{% for name in 'ab' %}\nalias = {{ name }}\n{% endfor %}\ndevice_spec = {}\n",
        "{% if gpu -%}\n[libvirt]\npassword = own_secret\n{% endif -%}\n",
        "{% set a = 1 %}\n[DEFAULT]\nhost = {% if gpu %}a{% else %}b{% endif %}\n",
    ],
)
def test_kollas_override_keeps_the_operators_lines_and_jinja_leaves_ours_alone(tmp_path, text):
    host, entry = DeployedHost(tmp_path, KOLLA), ONCE | {"note": "{{ 6 * 7 }} {% x %} {#"}
    host.write_override(text)
    result = host.render([entry])
    written = host.override.read_bytes().decode()
    kept = [line for line in text.splitlines() if not line.startswith(("device_spec", "report_in"))]
    assert [line for line in written.splitlines() if line in kept and line != "[pci]"] == [
        one for one in kept if one != "[pci]"
    ]
    assert ("own_secret" in json.dumps(result), host.render([entry])["changed"]) == (False, False)
    for gpu in (True, False):
        host.conf.write_text(jinja2.Template(written, trim_blocks=True).render(gpu=gpu, own_secret="s"))
        deployed = call_module("nova_pci_config", ignore=["invalid-alias"], **host.options)
        assert (list(map(json.loads, deployed["device_spec"])), deployed["report_in_placement"]) == ([entry], True)


def test_an_empty_list_lets_no_entry_of_kollas_other_files_through(tmp_path):
    host = DeployedHost(tmp_path, KOLLA, pci=spec_lines(GPU))
    assert [host.render([], {"force": True})["changed"] for _ in range(2)] == [True, False]
    assert host.override.read_text() == "[pci]\ndevice_spec = []\n"


@pytest.mark.parametrize(
    ("tool", "text", "words"),
    [
        (KOLLA, "[pci]\n{% if a %}\ndevice_spec = {}\n{% endif %}\n", "line 3: Jinja decides"),
        (KOLLA, "[pci]\ndevice_spec = {{ specs }}\n", "line 2: Jinja decides"),
        (KOLLA, "{% if a %}\n[pci]\n{% endif %}\ndevice_spec = {}\n", "line 4: Jinja decides"),
        (KOLLA, "{% include 'pci.conf' %}\n", "Another template"),
        (KOLLA, "[pci]\n{% if a %}\n", "has no end"),
        (KOLLA, "[libvirt]\npassword = {{ own_secret -}}\n", "line 2: The minus sign"),
        (KOLLA, "[PCI]\n", "would not merge"),
        (KOLLA, "\ufeff[pci]\n", "byte order mark"),
        (OSA, "$ANSIBLE_VAULT;1.1;AES256\n3031\n", "encrypted"),
        (OSA, '{"a": 1}', "in braces"),
        (OSA, "nova_nova_conf_overrides: {pci: {report_in_placement: False}}", "sets report_in_placement"),
        (OSA, "- a\n", "no mapping"),
        (OSA, "a: 1\nb: own_secret: c\n", "line 2: This is not YAML"),
        (OSA, "nova_device_spec: &specs []\nother: *specs\n", "ties nova_device_spec"),
        (OSA, "nova_nova_conf_overrides:\n  pci:\n\n    device_spec: '{}'\n", "wins over nova_device_spec"),
    ],
)
def test_an_override_that_cannot_be_edited_for_sure_is_left_alone(tmp_path, tool, text, words):
    host = DeployedHost(tmp_path, tool)
    host.write_override(text)
    message = refusal(host, [ONCE])
    assert (words in message, "own_secret" in message) == (True, False), message


@pytest.mark.parametrize(
    "text",
    [
        "---\n",
        "a: 1",
        "\ufeff---\r\na: !vault |\r\n  own_secret\r\n...\r\n",
        "\ufeffnova_device_spec: []\nb: 2\n",
        "  a: 1\n  b: {c: 2}\n",
        "a: 1\nnova_device_spec:\n  - '{}'\n  # old\n  - {x: 1}\n\n# about b\nb: own_secret\n",
        "nova_device_spec:\n  - '{}'\n  # - '{x: 1}'\n\n    # about b\nb: own_secret\n",
        "nova_device_spec:\nnova_nova_conf_overrides: {pci: {report_in_placement: true}}\n",
    ],
)
def test_openstack_ansibles_host_vars_keep_all_else_and_the_order_of_the_entries(tmp_path, text):
    host, entries = DeployedHost(tmp_path, OSA), [ONCE | {"note": "a ; {{ b }}"}, GPU]
    host.write_override(text)
    result = host.render(entries)
    written = host.override.read_bytes().decode()
    old, new = (yaml.safe_load(one.replace("!vault", "")) or {} for one in (text, written))
    listed, option = new["nova_device_spec"].split("\n")
    assert (json.loads(listed), option, ";" in listed, "{{" in listed) == (entries, REPORTING.strip(), False, False)
    assert new == old | {"nova_device_spec": new["nova_device_spec"]}
    assert (written.count("# about b"), written[0] == "\ufeff") == (text.count("# about b"), text[0] == "\ufeff")
    assert ("own_secret" in json.dumps(result), host.render(entries)["changed"]) == (False, False)


def test_the_host_vars_go_where_ansible_reads_them_and_not_under_a_user_variable(tmp_path):
    host = DeployedHost(tmp_path, OSA)
    folder = host.overrides / "host_vars"
    folder.mkdir()
    (folder / "cmp1.yaml").write_text("a: 1\n")
    assert host.render([ONCE])["file"] == str(folder / "cmp1.yaml")
    (folder / "cmp1").mkdir()
    assert host.render([ONCE], check_mode=True)["file"] == str(folder / "cmp1/one_time_use.yml")
    (folder / "cmp1/pci.yml").write_text("nova_device_spec: []\n")
    assert host.render([ONCE])["file"] == str(folder / "cmp1/pci.yml")
    (host.overrides / "user_variables.yml").write_text("# nova_device_spec: []\n")
    assert not host.render([ONCE])["changed"]
    (host.overrides / "user_variables.yml").write_text("nova_device_spec: []\n")
    assert "user_variables.yml sets nova_device_spec" in refusal(host, [ONCE])


@pytest.mark.parametrize("tool", TOOLS)
def test_hosts_that_write_at_once(tmp_path, tool):
    hosts = [DeployedHost(tmp_path, tool, f"cmp{number}") for number in range(8)]
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(lambda host: host.render([ONCE]), hosts))
    assert sum(result["changed"] for result in results) == (1 if tool == EDPM else 8)
    assert len({host.override.read_text() for host in hosts}) == 1


def test_hosts_that_go_by_one_name_do_not_write_each_others_file(tmp_path):
    for tool in (KOLLA, OSA):
        (tmp_path / tool).mkdir()
        host, other = (DeployedHost(tmp_path / tool, tool, name) for name in ("cmp1", "cmp2"))
        own, peer = host.as_peer([ONCE]), other.as_peer([ONCE])
        assert "cmp2 goes by the name cmp1" in refusal(host, [ONCE], peers=[own, peer | {"name": "cmp1"}])
        assert host.render([ONCE], peers=[own, peer, peer | {"name": "cmp1", "override_dir": "/other"}])["changed"]


@pytest.mark.parametrize(
    ("tool", "links"),
    [
        (KOLLA, {"nova/cmp2": "cmp1"}),
        (KOLLA, {"nova/cmp1": "../gpu", "nova/cmp2": "../gpu"}),
        (OSA, {"host_vars/cmp2.yml": "cmp1.yml"}),
        (OSA, {"host_vars/cmp1.yml": "../gpu/a.yml", "host_vars/cmp2/a.yml": "../../gpu/a.yml"}),
    ],
)
def test_a_file_that_links_give_to_another_host_is_not_changed(tmp_path, tool, links):
    host = DeployedHost(tmp_path, tool)
    (host.overrides / "gpu").mkdir()
    (host.overrides / "gpu/a.yml").touch()
    for name, target in links.items():
        (host.overrides / name).parent.mkdir(parents=True, exist_ok=True)
        (host.overrides / name).symlink_to(target)
    host.override.parent.mkdir(exist_ok=True)
    assert "/cmp2" in refusal(host, [ONCE])
    (host.overrides / name).unlink()
    assert host.render([ONCE])["changed"]
    (host.overrides / name).symlink_to(target)
    assert not host.render([ONCE])["changed"]


def test_an_override_keeps_its_mode_and_check_mode_knows_that_its_owner_cannot_be_kept(tmp_path, monkeypatch):
    host = DeployedHost(tmp_path, KOLLA)
    host.write_override("[DEFAULT]\n")
    host.override.chmod(0o660)
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: host.override.stat().st_uid + 1)
        assert "belongs to another user" in refusal(host, [ONCE], check_mode=True)
    assert (host.render([ONCE])["changed"], host.override.stat().st_mode & 0o777) == (True, 0o660)


def test_edpms_one_override_has_to_suit_every_node(tmp_path):
    host, other = (DeployedHost(tmp_path, EDPM, name) for name in ("cmp1", "compute1"))
    peer = other.as_peer([GPU])
    (tmp_path / "link").symlink_to(host.overrides)
    for folder in (str(host.overrides), f"{host.overrides}/", str(tmp_path / "link")):
        assert "of compute1 is not that of cmp1" in refusal(host, [ONCE], peers=[peer | {"override_dir": folder}])
    failed = outcome("nova_pci_config", device_spec=[{"vendor_id": 1}], **other.options)
    assert "failed the check on compute1" in refusal(host, [ONCE], peers=[peer | {"checked": failed["checked"]}])
    strangers = [DeployedHost(tmp_path, KOLLA, "cmp3").as_peer([GPU]), peer | {"override_dir": str(tmp_path)}]
    assert host.render([ONCE], peers=strangers)["changed"]
    host.deploy()
    host.override.unlink()  # as on another controller
    narrow, free = [ONCE | {"address": "0000:03:00.0"}], {"devices": [{"address": ADDRESS, "state": "free"}]}
    assert "has not looked at that host" in refusal(host, narrow, checking=free, pool=pool_of(device("burned", 1)))
    assert "Give a whole pool" in refusal(host, narrow, checking=free)
    assert host.render(narrow, free, pool=pool_of(device("free", 1)))["changed"]


@pytest.mark.parametrize("home", ["var/lib/openstack/nova", "var/lib/openstack/config/nova"])
@pytest.mark.parametrize(
    ("name", "hides"), [("20-nova-pci.conf", True), ("30-nova-pci.conf", False), ("20-pci.conf", False)]
)
def test_edpm_gives_nova_the_files_that_have_nova_in_their_name_in_order(tmp_path, home, name, hides):
    host = DeployedHost(tmp_path, EDPM)
    host.conf.with_name(name).write_text(f"[pci]\n{spec_lines({'vendor_id': '144d', 'address': '03:00.0'})}")
    (host.root / home).parent.mkdir(exist_ok=True)
    host.conf.parent.rename(host.root / home)
    found = outcome("nova_pci_config", device_spec=[ONCE], **host.options)["findings"]
    assert codes(errors(found)) == ["never-burned" if hides else "not-deployed"]


DEBIAN = ("lib/systemd/system/nova-compute.service", "/etc/init.d/nova-compute systemd-start")
RDO = ("usr/lib/systemd/system/openstack-nova-compute.service", "/usr/bin/nova-compute")
DROP_IN = ("etc/systemd/system/openstack-nova-compute.service.d/a.conf", "/usr/bin/nova-compute --config-dir /etc/nova")


@pytest.mark.parametrize(
    ("units", "unit", "hiding"),
    [
        ([DEBIAN], "nova-compute", ["nova.conf.d/a.conf"]),
        ([RDO], "openstack-nova-compute", []),
        ([RDO, DROP_IN], "openstack-nova-compute", ["nova.conf.d/a.conf", "a.conf"]),
        ([], None, ["nova.conf.d/a.conf", "a.conf"]),
    ],
)
def test_the_packages_unit_gives_the_order_and_the_restart(tmp_path, units, unit, hiding):
    host = PciHost(tmp_path)
    options = {"deployment": "packages", "root": str(tmp_path), "device_spec": [ONCE]}
    for one in units:
        add_unit(tmp_path, *one)
    for name in ("nova.conf.d/a.conf", "a.conf"):
        other = host.conf.parent / name
        other.parent.mkdir(exist_ok=True)
        other.write_text(f"[pci]\n{spec_lines(PLAIN)}")
        found = outcome("nova_pci_config", check_mode=True, **options)["findings"]
        assert codes(errors(found)) == ["never-burned"] * (name in hiding)
        other.unlink()
    assert call_module("nova_pci_config", **options)["restart_command"] == (
        ["systemctl", "restart", unit] if unit else []
    )
    assert spec_lines(ONCE) in host.read()


@pytest.mark.parametrize("tool", TOOLS)
def test_a_given_path_wins_and_an_edit_that_a_tool_would_undo_is_warned_of(tmp_path, tool):
    host, moved = DeployedHost(tmp_path, tool), tmp_path / "moved/nova.conf"
    moved.parent.mkdir()
    moved.write_text(f"[pci]\n{REPORTING}{spec_lines(ONCE)}")
    assert call_module("nova_pci_config", device_spec=[ONCE], path=str(moved), **host.options)["path"] == str(moved)
    edited = call_module("nova_pci_config", device_spec=[ONCE], path=str(host.conf), root=str(host.root))
    (warning,) = (one for one in edited["findings"] if one["code"] == "passing-edit")
    assert (edited["changed"], warning["suggestion"]) == (True, tool)
    assert f"to {tool}." in failure_of("nova_pci_config", path=str(tmp_path / "none"), root=str(host.root))[0]


@pytest.mark.parametrize(("text", "is_osa"), [('DISTRIB_ID="OSA"\n', True), ("OPENSTACK_CODENAME=flamingo\n", False)])
def test_ubuntus_own_release_file_is_no_sign_of_openstack_ansible(tmp_path, text, is_osa):
    host = PciHost(tmp_path)
    (tmp_path / "etc/openstack-release").write_text(text)
    assert ("passing-edit" in codes(host.run(device_spec=[ONCE])["findings"])) == is_osa


@pytest.mark.parametrize("tool", [*TOOLS, "packages"])
def test_a_host_that_lacks_the_deployments_files_is_not_taken_for_one_without_devices(tmp_path, tool):
    assert "failed" in outcome("nova_pci_config", deployment=tool, root=str(tmp_path))
    assert codes(call_module("one_time_host", deployment=tool, root=str(tmp_path))["findings"]) == ["not-audited"]


@pytest.mark.parametrize("tool", [*TOOLS, "packages"])
def test_with_a_deployment_nothing_is_erased_until_its_stopped_domains_are_seen(tmp_path, tool):
    host, burned = SimulatedHost(tmp_path), device("burned", 1)
    folder = "srv/docker/volumes/nova_libvirt_qemu/_data" if tool == KOLLA else "etc/libvirt/qemu"
    for name in ("run/libvirt/qemu", *(["etc/kolla/nova-libvirt", "etc/libvirt/qemu", "etc/docker"] * (tool == KOLLA))):
        (tmp_path / name).mkdir(parents=True)
    assert "keeps the domains is not found" in clean(host, burned, deployment=tool)["failed"]
    domain = sysfs.add_domain(tmp_path, ADDRESS, folder=folder)
    if tool == KOLLA:
        (tmp_path / "etc/docker/daemon.json").write_text('{"data-root": "/srv/docker"}')
    assert ("assigned to the libvirt domain" in clean(host, burned, deployment=tool)["failed"], host.erasures()) == (
        True,
        [],
    )
    domain.unlink()
    assert verdict(clean(host, burned, deployment=tool)) == ["release"]


@pytest.mark.parametrize(
    "name", ["systemd/system/edpm_nova_nvme_cleaner.service", "containers/systemd/edpm_nova_nvme_cleaner.container"]
)
def test_beside_edpms_cleaner_nothing_is_erased_or_released(tmp_path, name):
    host, unit = SimulatedHost(tmp_path), tmp_path / "etc/systemd/system/edpm_nova_nvme_cleaner.service"
    assert verdict(clean(host, device("burned", 1))) == ["release"]
    add_unit(tmp_path, f"etc/{name}", "podman start nova_nvme_cleaner")
    assert verdict(clean(host, device("burned", 1))) == ["rival-cleaner"]
    assert verdict(clean(host, device("burned", 4))) == ["failed", "rival-cleaner"]
    for idle in (tend(host, device("in_use", 5)), call_module("one_time_host", **host.options())):
        assert (verdict(idle), host.erasures()) == (["rival-cleaner"], [ADDRESS])
    unit.parent.mkdir(parents=True, exist_ok=True)
    unit.unlink(missing_ok=True)
    unit.symlink_to("/dev/null")
    assert verdict(clean(host, device("burned", 6))) == ["release"]


def test_a_tag_that_the_release_lacks_stops_the_write_and_a_doubt_softens_nothing_else(tmp_path):
    host = PciHost(tmp_path)
    for release in ({"release": "epoxy"}, {"release": 2025.1}, {"pool": pool_of(releases=[31])}):
        message, found = host.refusal(device_spec=[ONCE], **release)
        assert (codes(errors(found)), "needs OpenStack 2025.2 or later" in message) == (["not-in-release"], True)
    unsure = pool_of(releases=[31, 32], release_source="detected")
    result = host.converge(device_spec=[ONCE], pool=unsure)
    assert ("not-in-release" in codes(result["findings"]), result["release"]) == (True, "2025.1 or 2025.2")
    on_a_vf = {"address": "0000:3b:02.0", "one_time_use": True}
    assert codes(errors(host.refusal(device_spec=[ONCE, on_a_vf], pool=unsure)[1])) == ["invalid-device-spec"]
    assert codes(errors(host.refusal(device_spec=[GPU], release="2024.1")[1])) == ["burn-lost"]
    host.write("[DEFAULT]\n")
    host.converge(device_spec=[ONCE], release="2025.1", ignore=["not-in-release"])
    assert host.read() == f"[DEFAULT]\n\n[pci]\n{REPORTING}{spec_lines(ONCE)}"


@pytest.mark.parametrize(("releases", "is_certain"), [([31], True), ([31, 32], False)])
def test_an_unlisted_device_is_put_down_to_the_release_only_if_that_is_certain(tmp_path, releases, is_certain):
    options = SimulatedHost(tmp_path).options(nova_conf=str(tmp_path / "nova.conf"))
    entry = {"address": ADDRESS, "one_time_use": True}
    message, _ = failure_of("one_time_host", pool=pool_of(releases=releases), device_spec=[entry], **options)
    assert ("The cloud is 2025.1, whose" in message, "Likely causes" in message) == (is_certain, not is_certain)
