"""What audit and export make of a cloud's listings, and what AWX gets of an export."""

import json
from types import SimpleNamespace
from uuid import UUID

import pytest
import yaml

from tests.support import core
from tests.support.modules import call_module, codes, findings
from tests.support.playbooks import ansible_playbook
from tests.support.sites import site_findings, write_site
from tests.support.templates import raid

METAL = {"resources:CUSTOM_A": "1", "resources:VCPU": "0", "resources:MEMORY_MB": "0", "resources:DISK_GB": "0"}


@pytest.fixture
def cloud(monkeypatch):
    """Has two templates, and no Placement. Nova is there once a test sets has_nova."""
    listed = [{"uuid": str(UUID(int=n)), "name": f"CUSTOM_T{n}", "steps": [raid()], "extra": {}} for n in (1, 2)]
    ironic = SimpleNamespace(shows_every_node=True, templates=lambda: listed, nodes=list)
    made = SimpleNamespace(
        main=SimpleNamespace(offers=lambda service: False),
        ironic=core("deploy_templates.api").LiveBareMetal(ironic),
        has_nova=False,
        has_ironic=True,
        target=lambda service: core("releases").ASSUMED,
        running_nova=lambda: core("releases").ASSUMED,
        release_findings=list,
        about=dict,
    )
    made.ironic.plans = lambda *given: ({"flavors": []}, [])
    for name in ("audit.audit", "audit.export"):
        monkeypatch.setattr(core(name), "LiveCloud", lambda *given, **more: made)
    no_hosts = SimpleNamespace(aggregates={})
    monkeypatch.setattr(core("aggregates.api"), "LiveHosts", lambda *given: no_hosts)
    return made


def add_flavor(cloud, name, specs):
    flavors = [core("flavors.api").Flavor(name, vcpus=2, ram=512, disk=1, extra_specs=specs)]
    cloud.has_nova, cloud.nova = True, SimpleNamespace(flavors=flavors, caveats=[], with_access=lambda: flavors)


@pytest.mark.parametrize(
    ("text", "actions", "stops"),
    [
        (None, ["unmanaged", "unmanaged"], False),
        ("[]", ["unmanaged", "unmanaged"], True),
        ("[{name: CUSTOM_T1, state: absent}]", ["delete", "unmanaged"], True),
        ("[{name: CUSTOM_T1}]", ["delete"], False),
    ],
)
def test_an_audit_foretells_no_pruning_that_site_would_not_do(cloud, text, actions, stops):
    files = {"templates_src": [("deploy_templates.yml", text.encode())]} if text else {}
    result = call_module("audit_info", drift=True, prune_templates=["*"], files=files)
    assert [one["action"] for one in result["sections"]["drift"]] == actions
    assert any("site would stop" in one["message"] for one in result["findings"]) == stops


def test_an_export_warns_of_each_error_that_check_will_find_across_its_files(cloud, site):
    specs = METAL | {"trait:CUSTOM_T1": "required", "trait:CUSTOM_T2": "required"}
    add_flavor(cloud, "both", specs)
    told = call_module("site_export", dest=str(site))["findings"]
    errors = [(one["code"], one["subject"]) for one in site_findings(site) if one["severity"] == "error"]
    assert errors
    assert [(one["code"], one["subject"]) for one in told if one["severity"] == "warning"] == errors


def test_audit_and_export_judge_a_flavor_with_the_image_that_check_is_given(cloud, site, monkeypatch):
    add_flavor(cloud, "rt", {"hw:cpu_thread_policy": "require"})
    nothing = core("scheduler.api").Fit([], [], {"scheduler_source": "assumed"})
    monkeypatch.setattr(core("scheduler.api"), "fit", lambda *given, **named: nothing)
    for module, options in {"audit_info": {}, "site_export": {"dest": str(site)}}.items():
        assert codes(call_module(module, **options)["findings"]) == ["cpu-policy"]
        assert call_module(module, image_properties={"hw_cpu_policy": "dedicated"}, **options)["findings"] == []


OWN_SPECS = {"our:own": "1", "our:padded ": "1", "scs:x": "1"}


def test_an_export_allows_the_keys_of_the_cloud_in_the_settings_and_in_the_file_for_e(cloud, site):
    add_flavor(cloud, "a", OWN_SPECS)
    call_module("site_export", dest=str(site))
    catalog = yaml.safe_load((site / "flavors.yml").read_text())
    assert len(findings(catalog)) == 3
    for name in ("settings.yml", "vars/allow.yml"):
        assert findings(catalog, allow=yaml.safe_load((site / name).read_text())["flavors_allow"]) == []
    assert not call_module("site_export", dest=str(site))["changed"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("settings.yml", "# mine\ncloud: {password: hunter2}"),
        ("settings.yml", "# mine\n"),
        ("settings.yml", "---\n# mine\nflavors_allow:\ncloud: hunter2\n"),
        ("settings.yml", "flavors_allow: []  # mine\ncloud: hunter2\n"),
        ("settings.yml", "flavors_allow: ['scs:*']  # mine\n"),
        ("settings.yml", "flavors_allow: scs:*, b:*  # mine\ncloud: hunter2\n"),
        ("settings.yml", "flavors_allow: |\n  scs:*\n  b:*\ncloud: hunter2\n"),
        ("settings.yml", "é: é\r\nflavors_allow:\r\n  - scs:*  # mine\r\ncloud: hunter2\r\n"),
        ("settings.yml", "\ufeffflavors_allow:\n- scs:*  # mine\ncloud: !vault |\n  hunter2\n"),
        ("Settings.yaml", "cloud: hunter2  # mine\n"),
        ("settings.json", '{"cloud": "hunter2"}'),
    ],
)
def test_an_export_adds_to_the_settings_and_neither_loses_nor_shows_the_others(cloud, site, name, text):
    add_flavor(cloud, "a", OWN_SPECS)
    path = write_site(site, {name: text.encode()}) / name
    predicted = call_module("site_export", dest=str(site), check_mode=True)
    assert path.read_bytes() == text.encode()
    assert call_module("site_export", dest=str(site)) == predicted
    written = path.read_bytes().decode()
    before, after = (yaml.load(one, yaml.BaseLoader) or {} for one in (text, written))
    allowed, names_in = after.pop("flavors_allow"), core("values").names_in
    had = names_in(before.pop("flavors_allow", ""))
    assert sorted(allowed) == sorted([*had, "our:own", "our:padded", *([] if had else ["scs:x"])])
    assert (after, "# mine" in written, "hunter2" in str(predicted)) == (before, "# mine" in text, False)
    assert not call_module("site_export", dest=str(site))["changed"]


@pytest.mark.parametrize(
    "content",
    [
        b"$ANSIBLE_VAULT;1.1;AES256\n6162\n",
        b"cloud: [hunter2\n",
        b"site_ignore: &both [a]\nflavors_allow: *both\n",
        b"flavors_allow: !vault |\n  6162\n",
        b"flavors_allow: {a: b}\n",
        b"flavors_allow: [a]\nflavors_allow: [b]\n",
        b"cloud: a\n---\nsite_ignore: [b]\n",
        "cloud: a\n".encode("utf-16"),
    ],
)
def test_settings_that_cannot_be_added_to_stay_even_with_overwrite(cloud, site, content):
    add_flavor(cloud, "a", OWN_SPECS)
    result = call_module("site_export", dest=str(write_site(site, {"settings.yml": content})), overwrite=True)
    assert ((site / "settings.yml").read_bytes(), "hunter2" in str(result)) == (content, False)
    assert any("vars/allow.yml to its flavors_allow" in one["message"] for one in result["findings"])


def test_an_audit_gives_the_line_of_a_wrong_node_trait(cloud):
    files = {"node_traits_src": [("node_traits.yml", b"node_traits:\n- nodes: a\n  traits: [raid]\n")]}
    found = call_module("audit_info", drift=True, files=files)["findings"]
    assert [(one["file"], one["line"]) for one in found if one["code"] == "invalid-trait"] == [("node_traits.yml", 3)]


def test_awx_gets_the_exported_files_and_no_other_of_their_folder(site):
    exported = {"Flavors.yaml": "flavors: []\n", "vars/allow.yml": "flavors_allow: []\n"}
    others = dict.fromkeys(("metadata_datapath.yml", "deploy_templates.yml", "vars/own.yml"), "secret: 31337")
    variables = {"site": str(write_site(site, exported | others)), "exported": {"exported": {"flavors": 0}}}
    printing = {"ANSIBLE_SHOW_CUSTOM_STATS": 1, "ANSIBLE_CALLBACK_RESULT_FORMAT": "json"}
    done = ansible_playbook("rackwright.openstack.awx.return_site", "-e", json.dumps(variables), **printing)
    assert done.returncode == 0, done.stdout
    assert json.loads(done.stdout.partition("RUN: ")[2]) == {"exported_site": exported}
