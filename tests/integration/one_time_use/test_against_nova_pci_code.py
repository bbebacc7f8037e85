"""Reading, writing and guarding [pci], held against oslo.config and Nova's own code. No service runs."""

import itertools
import json
import random

import pytest

from tests.environment.older import NEWEST
from tests.support import core, plugin
from tests.support.modules import Failure, codes, errors
from tests.support.oracle import JUDGED_RELEASES, ask
from tests.support.pci_host import DEVICES, PciHost
from tests.support.scans import outcome
from tests.support.sweeps import sweep

device_spec = plugin("filter.device_spec").device_spec

# Every code but the one that says "Nova would not start", so that its verdict stands alone.
OTHER_ERRORS = ["never-burned", "mistyped-tag", "not-in-release"]
ADDRESSES = [
    *(one["address"] for one in DEVICES),
    *("0000:8A:00.0", "8a:00.0", "*:8a:*.*", ":3b:02.", "3:0.0", ".1", "02", " 0000 : ca : 00 . 0", "", None),
    *({"bus": "8a"}, {"bus": "[38]"}, {"bus": "3b", "slot": "02", "function": "[1-7]$"}, {"domain": "0001"}),
    *({"domain": "0000", "bus": "3b", "slot": "00", "function": "0"}, {"bus": "8A"}, {"func": "1"}, {}),
]
IDS = [
    *({"vendor_id": one["vendor_id"], "product_id": one["product_id"]} for one in DEVICES),
    *({"vendor_id": " 0x144D "}, {"product_id": "953"}, {"vendor_id": "*", "product_id": "1572"}),
]
TAGS = {
    "one_time_use": (0.6, ["true", "true", "yes", " On ", "T", True, 1, "false", False, None]),
    "resource_class": (0.4, ["CUSTOM_NVME", "nvme", "custom_nvme", "pgpu", "CUSTOM_PGPU", "a $b\\$", "größe", ""]),
    "traits": (0.2, ["gold", "CUSTOM_GOLD", "HW_NIC_SRIOV,a b", "a, b", "hw_nic_sriov", "", None]),
    "physical_network": (0.1, ["physnet1", "", None]),
    "live_migratable": (0.05, ["yes", "no", None]),
    "remote_managed": (0.05, ["no", "maybe"]),
    "one_time_usr": (0.03, ["true"]),
}
FAULTS = {
    "vendor_id": [8086, "", "intel", "10000", None, "10de:20b5"],
    "product_id": [953, " *", ["a80a"]],
    "address": ["81.0", "0:0:0:0.0", "0000:8a:00.8", "10000:01:00.0", "0:0. ", 180.0, {"bus": "*"}, {"bus": 3}, ["a"]],
    "devname": ["eth9"],
    "one_time_use": ["ture", "", 2, "enabled", []],
    "managed": ["auto"],
}
# Nova meets these only on an entry that gets a device, while we refuse them anywhere.
LATE_FAULTS = {"resource_class": ["CUSTOM_a-b", "x" * 249, 7], "traits": ["a,", ["gold"], "custom_é"]}
NEWER = [
    *((tag, "true") for tag in ("one_time_use", "managed", "live_migratable")),
    *(
        ("traits", f"HW_{name}")
        for name in ("NIC_SRIOV", "PCI_LIVE_MIGRATABLE", "CPU_X86_AMD_SEV_ES", "CPU_X86_INTEL_TDX")
    ),
]
HALF_MIGRATABLE = [{"address": "3b:02.0", "live_migratable": "true"}, {"address": "3b:02.1"}]
FILLERS = [
    "# device_spec = {}\n",
    "\n",
    "  \n",
    "[libvirt]\nvirt_type: qemu\n[PCI]\n",
    'note = {"name": "a",\n  "resource_class": "nvme"}\n',
    "[DEFAULT]\ntransport_url = 'rabbit://nova:pa$$word@mq/'\n[pci]\n",
    "[devices]\ndevice_spec = ignored\n[pci]\n",
]
BROKEN_LINES = ["\n  stray\n", "[pci] # x\n", "stray\n", "= 1\n", "[]\n", "device_spec =\n", "device_spec = [1]\n"]


def an_entry(dice):
    entry = dict(dice.choice(IDS)) if dice.random() < 0.6 else {}
    if dice.random() < (0.3 if entry else 0.97):
        entry["address"] = dice.choice(ADDRESSES)
    return entry | {tag: dice.choice(values) for tag, (odds, values) in TAGS.items() if dice.random() < odds}


def a_list(dice, faults=0.0):
    entries = [an_entry(dice) for _ in range(dice.randint(1, 3))]
    if dice.random() < faults:
        key = dice.choice(list(FAULTS))
        dice.choice(entries)[key] = dice.choice(FAULTS[key])
    return entries


def a_file(dice, entries, faults=0.0):
    lines = ["[pci]\n"]
    for entry in entries:
        value = json.dumps(dice.choice([entry, [entry]]), indent=dice.choice([None, None, 1]), ensure_ascii=False)
        value = value.replace("\n", "\n\t").replace("$", dice.choice(["$$", "\\$"]))
        value = f"'{value}'" if "\n" not in value and dice.random() < 0.1 else value
        forms = ["device_spec = {}\n", "device_spec:{} \n", "passthrough_whitelist={}\n"]
        forms.append("[DEFAULT]\npci_passthrough_whitelist = {}\n[pci]\n")
        lines += [*dice.sample(FILLERS, dice.randint(0, 2)), dice.choices(forms, [6, 2, 1, 1])[0].format(value)]
    words = dice.choice([[], ["t"], ["1", "off"]] if dice.random() < faults else [["True"], ["false", "yes"]])
    lines += [f"report_in_placement = {word}\n" for word in words]
    if dice.random() < faults:
        lines.insert(dice.randint(1, len(lines)), dice.choice(BROKEN_LINES))
    text = "\ufeff" * (dice.random() < faults / 5) + "".join(lines).removesuffix(dice.choice(["", "\n"]))
    return text.replace("\n", dice.choice(["\n", "\n", "\r\n", "\r"]))


def nova_reads(cases, release=NEWEST):
    files = [[case] if isinstance(case, str) else case for case in cases]
    return ask("nova_pci", {"devices": DEVICES, "cases": files}, release)


def attempt(host, **options):
    try:
        return host.run(ignore=OTHER_ERRORS, **options)
    except Failure as failure:
        return {"refused": str(failure), "findings": failure.result.get("findings", [])}


@pytest.fixture
def host(tmp_path):
    return PciHost(tmp_path / "host")


@pytest.fixture(scope="module", params=JUDGED_RELEASES)
def judged(request):
    """A release, and what its Nova makes of seeded files and of NEWER. It starts once for both."""
    release, dice = request.param, random.Random(1)
    cases = [[a_file(dice, a_list(dice, 0.25), 0.08)] for _ in range(700 if release == NEWEST else sweep(200, 700))]
    cases = [[*files, a_file(dice, [an_entry(dice)], 0.08) if dice.random() < 0.2 else ""] for files in cases]
    late = [{"address": "0000:03:00.0", key: value} for key, values in LATE_FAULTS.items() for value in values]
    cases += [[a_file(dice, [entry]), ""] for entry in late]
    cases += [[device_spec(HALF_MIGRATABLE, report_in_placement=True)["config"], ""]]
    newer = [
        device_spec({"address": "03:00.0", tag: value}, report_in_placement=True)["config"] for tag, value in NEWER
    ]
    answers = nova_reads([*cases, *newer], release)
    return release, cases, answers[: len(cases)], answers[len(cases) :]


def test_an_error_exactly_where_nova_does_not_start_and_else_the_same_devices(host, judged):
    release, cases, answers, _ = judged
    drop_in = host.conf.with_name("nova.conf.d") / "10.conf"
    drop_in.parent.mkdir()
    for files, nova in zip(cases, answers, strict=True):
        host.write(files[0])
        drop_in.write_bytes(files[1].encode())
        ours = attempt(host, release=release)
        assert ("refused" in ours) == ("refused" in nova), (files, ours, nova)
        if "refused" in nova:
            continue
        assert [one["address"] for one in ours["matched"]] == nova["matched"], files
        if ours["report_in_placement"]:
            parents = {one["address"]: one["parent_addr"] or one["address"] for one in DEVICES}
            assert {
                parents[one["address"]]: (one["resource_class"], one["one_time_use"])
                for one in ours["matched"]
                if one["resource_class"]
            } == {address: (one["resource_class"], one["burned"]) for address, one in nova["providers"].items()}, files
    assert 0.2 < sum("refused" in nova for nova in answers) / len(answers) < 0.7


def test_not_in_release_exactly_where_the_tag_or_trait_does_nothing(judged):
    release, _, _, answers = judged
    for (tag, value), nova in zip(NEWER, answers, strict=True):
        (provider,) = nova["providers"].values()
        acts = provider["burned"] or tag in nova["applied"][0] or value in provider["traits"]
        found = device_spec({"address": "03:00.0", tag: value}, release=release)["findings"]
        assert [one["key"] for one in found if one["code"] == "not-in-release"] == [tag] * (not acts), (tag, value)


@pytest.mark.parametrize("release", JUDGED_RELEASES)
def test_an_alias_is_judged_as_the_nova_of_each_release_judges_it(release):
    ids = {key: DEVICES[0][key] for key in ("vendor_id", "product_id")}
    aliases = [ids, {"vendor_id": "144d"}, {"resource_class": "nvme"}, ids | {"live_migratable": "yes"}]
    aliases += [ids | {"traits": name} for name in ("HW_PCI_ONE_TIME_USE", "HW_PCI_LIVE_MIGRATABLE", "OWNER_NOVA")]
    entries = [
        ids | tags for tags in ({}, {"resource_class": "nvme"}, {"live_migratable": "true"}, {"one_time_use": "true"})
    ]
    cases = list(itertools.product(({"name": "a"} | alias for alias in aliases), entries))
    target = core("releases").ForRelease(release).offline_target

    def verdict(given, entry):
        alias, findings = core("one_time_use.parse.aliases").parse_alias(given, target)
        read = core("one_time_use.pci_config.parse.entry").Entry("entry", entry, *target.releases)
        assert alias.is_sound or findings
        return "refused" if not alias.is_sound else "offered" if alias.obstacle(read, True) is None else "unmatched"

    answers = ask("nova_alias", {"device": DEVICES[0], "cases": cases}, release)
    assert [(case, answer) for case, answer in zip(cases, answers, strict=True) if verdict(*case) != answer] == []
    assert set(answers) == {"refused", "unmatched", "offered"}


def test_nova_reads_back_what_is_written_and_all_else_stays(host):
    dice = random.Random(2)
    texts = ["$host", "${pci.alias}", "\\$", "$$", "a\n[DEFAULT]\ndebug = true", "\r", '"', "é\u2028", "#;", "{{ a }}"]
    cases = []
    for _ in range(200):
        wanted = [entry | {"note": "".join(dice.sample(texts, 3))} for entry in a_list(dice)]
        old = dice.sample([*wanted, an_entry(dice), an_entry(dice)], dice.randint(0, 3))
        before = a_file(dice, [json.loads(json.dumps(entry).replace("\\\\$", "")) for entry in old])
        host.write(before)
        if "refused" not in attempt(host, device_spec=wanted, force=True):
            assert not attempt(host, device_spec=wanted)["changed"]
            rendered = device_spec(wanted, report_in_placement=True)["config"]
            bare = before.replace("device_spec", "a").replace("passthrough_whitelist", "b")
            cases.append((wanted, [host.read(), rendered, bare]))
    assert len(cases) > 100
    answers = iter(nova_reads([text for _, three in cases for text in three]))
    for wanted, three in cases:
        written, rendered, bare = (next(answers) for _ in three)
        assert "refused" not in written, (three[0], written)
        for nova in (written, rendered):
            assert [tags["note"] for tags in nova["tags"]] == [entry["note"] for entry in wanted]
        assert (written["providers"], written["others"]) == (rendered["providers"], bare["others"]), three


def test_a_change_is_refused_exactly_where_nova_would_lose_a_burn(host, tmp_path):
    dice = random.Random(3)
    pairs = []
    for _ in range(500):
        before = a_list(dice)
        after = [dice.choice([entry, entry, entry, entry | an_entry(dice)]) for entry in before]
        after.insert(dice.randint(0, len(after)), an_entry(dice))
        pairs.append((before, after[: dice.choice([-1, 9, 9])]))
    answers = iter(nova_reads([device_spec(one, report_in_placement=True)["config"] for two in pairs for one in two]))
    blind, verdicts = PciHost(tmp_path / "blind", []), []
    for before, after in pairs:
        old, new = next(answers), next(answers)
        if "refused" in old or "refused" in new:
            continue
        burned = {address: one["resource_class"] for address, one in old["providers"].items() if one["burned"]}
        kept = {address: one["resource_class"] for address, one in new["providers"].items() if one["burned"]}
        lost = [address for address in burned if kept.get(address) != burned[address]]
        scan = [{"address": address, "resource_class": name, "state": "burned"} for address, name in burned.items()]
        for one in (host, blind):
            one.write(device_spec(before, report_in_placement=True)["config"])
        found = attempt(host, device_spec=after, devices=scan, check_mode=True)["findings"]
        assert sorted(one["subject"] for one in found if one["code"] == "burn-lost") == sorted(lost), (before, after)
        if lost:
            assert "burn-lost" in codes(attempt(host, device_spec=after, check_mode=True)["findings"]), (before, after)
            assert "refused" in attempt(blind, device_spec=after, devices=scan, check_mode=True), (before, after)
        if burned:
            verdicts.append(bool(lost))
    assert min(verdicts.count(True), verdicts.count(False)) > 30


def test_never_burned_exactly_if_a_way_to_start_nova_hides_the_tag(tmp_path):
    ids = {"vendor_id": "144d", "product_id": "a80a"}
    layouts = [
        *(("nova.conf", other) for other in ("nova.conf.d/9.conf", "nova-compute.conf.d/9.conf", "nova-compute.conf")),
        *(("nova.conf", other) for other in ("pci.conf", "nova.conf.bak", "nova.conf.d/9.conf.off")),
        *(("20-nova.conf", other) for other in ("01-nova.conf", "30-nova.conf")),
        *(("nova.conf.d/5.conf", other) for other in ("nova.conf.d/1.conf", "nova.conf.d/9.conf", "nova.conf")),
    ]
    verdicts, cases = [], []
    for number, (own, other) in enumerate(layouts):
        host = PciHost(tmp_path / str(number))
        home = host.conf.parent
        for name, entry in ((own, ids | {"one_time_use": "true"}), (other, ids)):
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_text(f"[pci]\nreport_in_placement = true\ndevice_spec = {json.dumps(entry)}\n")
        verdicts.append(
            codes(errors(outcome("nova_pci_config", **host.options | {"path": str(home / own)})["findings"]))
        )
        stated = outcome("nova_pci_config", path=str(home / own), root=str(host.root), config_files=[str(home / own)])
        assert "failed" not in stated
        given = [f"--config-file={home / name}" for name in (other, own) if name.endswith(".conf") and name[0] in "np"]
        by_hand = [one for one in given if ".d/" not in one] or [f"--config-file={host.conf}"]
        cases += [[str(home), arguments] for arguments in ([], by_hand, [f"--config-dir={home}"])]
    firsts = [entries[0] if len(entries) > 1 else None for entries in ask("nova_order", cases)]
    hidden = [ids in firsts[start : start + 3] for start in range(0, len(firsts), 3)]
    assert dict(zip(layouts, verdicts, strict=True)) == {
        layout: ["never-burned"] * is_hidden for layout, is_hidden in zip(layouts, hidden, strict=True)
    }
    assert 0 < sum(hidden) < len(hidden)
