"""The filter device_spec."""

import itertools
import json
import random

import os_resource_classes
import os_traits
import pytest
import yaml
from ansible.errors import AnsibleFilterError

from tests.support import core, plugin
from tests.support.modules import codes

device_spec = plugin("filter.device_spec").device_spec
names = core("one_time_use.pci_config.parse.names")

NVME = {"vendor_id": "144d", "product_id": "a80a"}
ONCE = NVME | {"one_time_use": True}
LINE = '{"vendor_id": "144d", "product_id": "a80a", "one_time_use": "true"}'
CONF = f"[pci]\nreport_in_placement = true\ndevice_spec = {LINE}\n"


def the_finding(given, **options):
    (finding,) = device_spec(given, **options)["findings"]
    return finding


@pytest.mark.parametrize(
    "given",
    [
        [ONCE],
        ONCE,
        LINE,
        [LINE],
        f"[\n  {LINE}\n]",
        {"vendor_id": "0x144D", "product_id": "A80A", "one_time_use": "Yes"},
        CONF,
        CONF.replace("\n", "\r\n").replace(', "', ',\r\n\t"').replace("[pci]", "[PCI]"),
        f"[DEFAULT]\npassword = hunter2\n{CONF}",
    ],
)
def test_every_form_of_input_gives_the_same_section(given):
    release = {"release": "2026.2", "release_source": "assumed"}
    assert device_spec(given) == {"device_spec": [LINE], "config": CONF, **release, "findings": []}


def test_the_option_tags_every_entry_that_does_not_say_otherwise():
    result = device_spec([{"address": "0000:03:00.0", "one_time_use": False}, NVME], one_time_use=True)
    assert result["device_spec"] == ['{"address": "0000:03:00.0", "one_time_use": "false"}', LINE]
    assert result["findings"] == []
    assert device_spec(f"[pci]\ndevice_spec = {json.dumps(NVME)}", one_time_use=True)["config"] == CONF
    assert codes(device_spec('{"address": "1", "address": "2"}', one_time_use=True)["findings"]) == ["duplicate-key"]


def test_yaml_lists_and_booleans_become_text():
    entry = NVME | {"traits": ["CUSTOM_A", "fast"], "trusted": True, "managed": False, "physical_network": None}
    result = device_spec(entry)
    wanted = NVME | {"traits": "CUSTOM_A,fast", "trusted": "true", "managed": "false", "physical_network": None}
    assert result["config"] == f"[pci]\ndevice_spec = {json.dumps(wanted)}\n"
    assert result["findings"] == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, "one_time_use") for typed in ("one_time_usr", "one-time-use", "OneTimeUse", "one_time_use ", "otu")),
        ("device_id", "product_id"),
        ("adress", "address"),
        ("trait", "traits"),
        ("resource-class", "resource_class"),
    ],
)
def test_a_misspelt_tag_gets_the_right_one(typed, meant):
    finding = the_finding(NVME | {typed: "true"})
    assert (finding["severity"], finding["code"], finding["suggestion"]) == ("error", "mistyped-tag", meant)


@pytest.mark.parametrize(
    ("change", "code", "key", "words"),
    [
        ({"one_time_use": "ture"}, "invalid-device-spec", "one_time_use", "true or false"),
        ({"one_time_use": None}, "never-burned", "one_time_use", "silently reads as false"),
        ({"remote_managed": "ture"}, "suspect-device-spec", "remote_managed", "silently reads as false"),
        ({"remote_managed": "true"}, "never-burned", "remote_managed", "virtual functions"),
        ({"physical_network": "physnet1"}, "never-burned", "physical_network", "out of Placement"),
        ({"devname": "eth0"}, "invalid-device-spec", "devname", "Give the device's address"),
        ({"devname": "eth0", "address": "3:0.0"}, "invalid-device-spec", "devname", "beside address"),
        ({"vendor_id": "8086", "product_id": "154C"}, "invalid-device-spec", "one_time_use", "8086:154c is a virtual"),
        ({"resource_class": "SRIOV_NET_VF"}, "suspect-device-spec", "one_time_use", "seems to be for virtual"),
        ({"vendor_id": "144d:a80a"}, "invalid-device-spec", "vendor_id", "lspci"),
        ({"vendor_id": "*", "product_id": "*"}, "suspect-device-spec", None, "every PCI device"),
        ({"address": "0000:81:20.0"}, "invalid-device-spec", "address", "slot of the address is '20'"),
        ({"address": {"bus": "*"}}, "invalid-device-spec", "address", "not a regular expression"),
        ({"address": {"bus": "8A"}}, "suspect-device-spec", "address", "matches nothing"),
        ({"address": {"bus": "3"}}, "suspect-device-spec", "address", "Did you mean 03?"),
        ({"address": {"func": "1"}}, "mistyped-tag", "address", "Did you mean function?"),
        ({"resource_class": "CUSTOM_A-B"}, "invalid-device-spec", "resource_class", "Placement refuses"),
        ({"resource_class": "PCI_DEVICES"}, "suspect-device-spec", "resource_class", "Did you mean PCI_DEVICE?"),
        ({"resource_class": True}, "invalid-device-spec", "resource_class", "the boolean 'true'"),
        ({"traits": "CUSTOM_A, CUSTOM_B"}, "suspect-device-spec", "traits", "CUSTOM__CUSTOM_B"),
        ({"traits": "CUSTOM_A,"}, "invalid-device-spec", "traits", "spare comma"),
        ({"traits": "hw_gpu_api_vulkan"}, "suspect-device-spec", "traits", "Did you mean HW_GPU_API_VULKAN?"),
        ({"traits": "HW_PCI_ONE_TIME_USE", "one_time_use": "no"}, "never-burned", "traits", "look protected"),
        ({"rack": "7"}, "unknown-field", "rack", "not a tag"),
    ],
)
def test_one_fault_gives_one_finding(change, code, key, words):
    finding = the_finding([ONCE | change])
    assert (finding["code"], finding["key"], finding["subject"]) == (code, key, "device_spec entry 1")
    assert words in finding["message"]


@pytest.mark.parametrize("text", ["vendor_id: 0x144d", "vendor_id: 8086", "product_id: 0710", "address: 0000:03:00.0"])
def test_what_yaml_made_a_number_is_not_guessed(text):
    finding = the_finding(ONCE | yaml.safe_load(text))
    assert finding["code"] == "invalid-device-spec"
    assert "Write it in quotes" in finding["message"]


def test_json_text_is_judged_as_nova_would_get_it():
    assert the_finding(json.dumps(NVME | {"traits": ["CUSTOM_A"]}))["code"] == "invalid-device-spec"
    assert "no port matches" in the_finding(json.dumps(NVME | {"trusted": True}))["message"]


def test_reporting_has_to_be_on_and_then_forbids_devname_everywhere():
    for finding in (the_finding(ONCE, report_in_placement=False), the_finding(CONF.replace("= true", "= off"))):
        assert (finding["severity"], finding["key"]) == ("error", "report_in_placement")
    assert device_spec(f"[pci]\ndevice_spec = {LINE}", report_in_placement=True)["findings"] == []
    nic = {"devname": "eth0", "physical_network": "physnet1"}
    assert device_spec(nic)["findings"] == []
    assert the_finding([ONCE, nic])["subject"] == "device_spec entry 2"


@pytest.mark.parametrize(
    ("earlier", "found"),
    [
        ([{"vendor_id": "144d"}], ["never-burned"]),
        ([{"vendor_id": "144d", "one_time_use": False}], ["never-burned"]),
        ([NVME | {"address": {"bus": "[0-7]"}}, NVME | {"address": {"bus": "[89a-f]"}}], ["never-burned"]),
        ([{"address": "0000:03:00.0"}], ["suspect-device-spec"]),
        ([ONCE], ["suspect-device-spec"]),
        ([{"address": "0000:03:00.0", "one_time_use": False}], []),
        ([{"vendor_id": "10de"}], []),
    ],
)
def test_an_earlier_entry_can_take_the_devices(earlier, found):
    assert codes(device_spec([*earlier, ONCE])["findings"]) == found


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ('passthrough_whitelist = {"vendor_id": "10de"}', "suspect-device-spec", "old name"),
        (f"dev_spec = {LINE}", "suspect-device-spec", "Write device_spec"),
        (f"[libvirt]\ndevice_spec = {LINE}", "suspect-device-spec", "in [libvirt]"),
        (f"note = {{}}\n  device_spec = {LINE}", "suspect-device-spec", "Remove the indent"),
        ("one_time_use = true", "never-burned", "not an option"),
        ("[filter_scheduler]\npci_in_placement = false", "suspect-device-spec", "nova-scheduler"),
        ('device_spec = {"resource_class": "$host"}', "invalid-field", "draws on another option"),
        ("device_spec = {'vendor_id': '10de'}", "invalid-device-spec", "not JSON"),
        ('device_spec = {"vendor_id":\u00a0"10de"}', "invalid-device-spec", "no-break space at character 14"),
        ("device_spec =", "invalid-device-spec", "is empty"),
    ],
)
def test_faults_of_a_file_name_their_line(line, code, words):
    finding = the_finding(CONF + line)
    assert (finding["code"], finding["subject"]) == (code, f"nova.conf, line {5 if line[0] == '[' else 4}")
    assert words in finding["message"]


def test_text_stays_text():
    entry = NVME | {"physical_network": 'a\n[DEFAULT]\r$host \\$ "é\u2028'}
    result = device_spec(entry)
    assert len(result["config"].splitlines()) == 2
    assert "$" not in result["config"]
    assert json.loads(result["device_spec"][0]) == entry
    assert device_spec(result["config"]) == result


def test_an_unreadable_entry_is_neither_dropped_nor_shown():
    result = device_spec(f"{CONF}  password = hunter2\n")
    assert "hunter2" not in json.dumps(result)
    assert codes(result["findings"]) == codes(device_spec(result["device_spec"])["findings"]) == ["invalid-device-spec"]
    assert codes(device_spec([None, 7, [ONCE], "[" * 10**5])["findings"]) == ["invalid-device-spec"] * 4


@pytest.mark.parametrize(
    ("given", "options", "words"),
    [
        (None, {}, "device_spec is empty"),
        ("/etc/nova/nova.conf", {}, "or the text of a nova.conf"),
        (f"device_spec = {LINE}", {}, "line 1 sets an option before any section"),
        ("[pci]\nhunter2\n", {}, "line 2 is not NAME = VALUE"),
        (f"\ufeff{CONF}", {}, "byte order mark"),
        (ONCE, {"one_time": True}, "not an option"),
        (ONCE, {"ignore": ["never-burnt"]}, "Did you mean never-burned?"),
    ],
)
def test_bad_input_gets_one_message(given, options, words):
    with pytest.raises(AnsibleFilterError) as caught:
        device_spec(given, **options)
    assert words in str(caught.value)
    assert "hunter2" not in str(caught.value)


def test_an_empty_list_is_a_warning_that_can_be_silenced():
    assert "no entry" in the_finding([])["message"]
    assert device_spec([], ignore=["suspect-device-spec"])["findings"] == []


def test_the_standard_names_are_known_without_their_libraries(monkeypatch):
    assert sorted(names.STANDARD_CLASSES) == sorted(os_resource_classes.STANDARDS)
    monkeypatch.setattr(names, "_standard_traits", tuple)
    traits = os_traits.get_traits()
    assert [names.trait_name(trait) for trait in [*traits, "GOLD"]] == [*traits, "CUSTOM_GOLD"]


def test_selections_subtract_as_sets_do():
    def members(selection):
        return list(itertools.product(*([bit for bit in (1, 2) if mask & bit] for mask in selection)))

    dice = random.Random(1)
    for _ in range(300):
        one, other = (
            core("one_time_use.pci_config.model.selection").Selection(*dice.choices([1, 2, 3, 3], k=6)) for _ in "ab"
        )
        left = [member for piece in one.without(other) for member in members(piece)]
        assert sorted(left) == sorted(set(members(one)) - set(members(other)))


def test_an_address_pattern_that_would_hang_is_a_finding():
    result = plugin("filter.device_spec").device_spec([{"address": {"domain": "(.?)" * 300 + "x"}}])
    assert [("too long to match" in one["message"], one["severity"]) for one in result["findings"]] == [(True, "error")]
