"""What an operator is told about a PCI alias. The verdicts themselves are held against Nova elsewhere."""

import json

import pytest

from tests.support import plugin
from tests.support.sites import site_findings, spots

device_spec = plugin("filter.device_spec").device_spec
IDS = {"vendor_id": "1002", "product_id": "740f"}
GPU = {"name": "gpu", "device_type": "type-PF", **IDS}


def in_a_site(folder, *aliases, **options):
    return site_findings(folder / "site", {"one_time_use.yml": {"aliases": aliases}}, **options)


def in_a_conf(*lines, **options):
    return device_spec("\n".join(["[pci]", f"device_spec = {json.dumps(IDS)}", *lines]), **options)["findings"]


@pytest.mark.parametrize("form", [dict, json.dumps])
@pytest.mark.parametrize(
    ("key", "value", "meant"),
    [
        ("device_type", "type-vf", "type-VF"),
        ("device_type", "pci", "type-PCI"),
        ("device_type", "type_PF", "type-PF"),
        ("device_type", "gpu", None),
        ("numa_policy", "Socket", "socket"),
    ],
)
def test_a_wrong_choice_gets_the_spelling_that_nova_takes(tmp_path, form, key, value, meant):
    (found,) = in_a_site(tmp_path, form(GPU | {key: value}))
    assert (found["severity"], found["key"], found["suggestion"]) == ("error", key, meant)
    assert "type-PCI, type-PF, type-VF" in found["message"] or "required, legacy" in found["message"]


@pytest.mark.parametrize("typed", [{"live_migratable": True}, {"product_id": 7401}, {"traits": ["gold"]}])
def test_only_json_text_needs_strings(tmp_path, typed):
    assert in_a_site(tmp_path, GPU | typed) == []
    (found,) = in_a_site(tmp_path, json.dumps(GPU | typed))
    assert "every value of an alias must be a string" in found["message"]


@pytest.mark.parametrize(
    ("first", "second", "keys"),
    [
        (GPU, GPU | {"product_id": "7408", "numa_policy": "legacy"}, []),
        (GPU, GPU | {"device_type": "type-VF"}, ["device_type"]),
        (GPU, GPU | {"name": "gpu ", "numa_policy": "socket"}, ["numa_policy"]),
        ({"name": "gpu", **IDS}, {"name": "gpu", **IDS}, ["device_type"]),
    ],
)
def test_aliases_of_one_name(tmp_path, first, second, keys):
    assert [one["key"] for one in in_a_site(tmp_path, first, second)] == keys


@pytest.mark.parametrize("release", ["2024.1", "2026.2"])
def test_placement_takes_no_second_definition(tmp_path, release):
    (found,) = in_a_site(tmp_path, GPU, GPU, release=release, scheduler={"pci_in_placement": True})
    assert (found["code"], found["subject"]) == ("duplicate-name", "alias gpu")


def test_a_line_of_a_nova_conf_is_named_and_never_quoted():
    listed, swallowing = in_a_conf(f"alias = {json.dumps([GPU])}", f"alias = {json.dumps(GPU)}", " password = hunter2")
    assert [(one["code"], one["subject"]) for one in (listed, swallowing)] == [
        ("invalid-alias", "nova.conf, line 3"),
        ("invalid-alias", "nova.conf, line 4"),
    ]
    assert "its own line" in listed["message"]
    assert "hunter2" not in swallowing["message"]


@pytest.mark.parametrize(
    "line",
    [
        "alias = $gpu",
        "aliases = {}",
        "[DEFAULT]\nalias = {}",
        "note = a\n alias = {}",
        f"alias = {json.dumps(GPU | {'traits': 'a,'})}",
    ],
)
def test_what_nova_starts_with_is_only_a_warning(line):
    assert [(one["severity"], one["code"]) for one in in_a_conf(line)] == [("warning", "suspect-alias")]


def test_the_nova_conf_of_a_site(tmp_path):
    text = f"[pci]\nalias = {json.dumps(GPU)}\nalias = {{\n[DEFAULT]\npci_alias = {json.dumps(GPU | {'a': 'b'})}\n"
    found = site_findings(tmp_path / "site", {"nova.conf": text, "flavors.yml": [{"name": "a"}]})
    assert spots(found) == [("invalid-alias", "nova.conf", 5), ("invalid-alias", "nova.conf", 3)]
