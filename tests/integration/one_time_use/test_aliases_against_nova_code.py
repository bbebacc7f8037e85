"""Lists of PCI aliases, held against oslo.config and the parser of each release of Nova. No service runs."""

import json
import random

import pytest

from tests.support import core, plugin
from tests.support.oracle import JUDGED_RELEASES, ask
from tests.support.sites import site_findings
from tests.support.sweeps import sweep

# For each field: how often it is stated, values that Nova takes, and values that it refuses.
FIELDS = {
    "name": (0.98, ["gpu", "gpu", " gpu ", "GPU", "nic", "a b", " ", "n" * 256], ["", "n" * 257, 7, None, ["gpu"]]),
    "vendor_id": (0.9, ["10de", "10DE", "8086"], ["0x10de", "10d", " 10de", "*", "", 8086, None]),
    "product_id": (0.9, ["2236", "27b8"], ["22360", "g236", 2236]),
    "device_type": (0.7, ["type-PF", "type-PF", "type-PCI", "type-VF"], ["type-pf", "PF", "vdpa", "type-VF ", ""]),
    "numa_policy": (0.3, ["legacy", "required", "preferred", "socket"], ["Required", "prefered", "", None]),
    "resource_class": (0.3, ["CUSTOM_GPU", "gpu", "", "custom_a b"], [1, None]),
    "traits": (0.2, ["gold", "a,b", "a, b", "a,", ""], [["gold"], True]),
    "live_migratable": (0.1, ["yes", "False", " on ", "0"], [True, 0, "maybe", ""]),
    "capability_type": (0.05, ["pci"], ["PCI"]),
}
STRANGERS = ["Name", "vendor-id", "dev_type", "address", "one_time_use", "numa_polcy"]


def an_alias(dice):
    alias = {
        name: dice.choice(bad if dice.random() < 0.03 else good)
        for name, (share, good, bad) in FIELDS.items()
        if dice.random() < share
    }
    alias |= {dice.choice(STRANGERS): "x"} if dice.random() < 0.03 else {}
    text = json.dumps(alias)
    return (
        dice.choice([f"[{text}]", text[:-1] + ",}", f"{text} # gpu", str(alias), ""]) if dice.random() < 0.04 else text
    )


def a_file(dice, aliases, in_placement):
    lines = []
    for alias in aliases:
        head = dice.choice(["[pci]\nalias = ", "[pci]\nalias = ", "[PCI]\nalias: ", "[DEFAULT]\npci_alias="])
        lines.append(head + alias.replace(', "', dice.choice([', "', ',\n  "'])))
    lines += dice.choice([[], [], ["[DEFAULT]\nalias = ignored"], ["[pci]\npci_alias = ignored"]])
    return "\n".join(
        [*lines, f"[filter_scheduler]\npci_in_placement = {in_placement}" * (in_placement is not None), ""]
    )


def cases():
    dice = random.Random(1)
    for _ in range(sweep(150, 600)):
        aliases, in_placement = (
            [an_alias(dice) for _ in range(dice.choice([1, 2, 2, 3]))],
            dice.choice([True, False, None]),
        )
        cut = dice.randint(0, len(aliases))
        yield (
            aliases,
            in_placement,
            [a_file(dice, aliases[:cut], True), a_file(dice, aliases[cut:], bool(in_placement))],
        )
        yield aliases, in_placement, [a_file(dice, aliases, in_placement)]


def mended(target):
    """An alias for each value that is suggested in place of a wrong one."""
    sound = {"name": "a", "vendor_id": "10de", "product_id": "2236"}
    for field, (_, _, wrong) in FIELDS.items():
        for value in wrong:
            _, found = core("one_time_use.parse.aliases").parse_alias(json.dumps(sound | {field: value}), target)
            yield from (json.dumps(sound | {field: one.suggestion}) for one in found if one.suggestion)


@pytest.mark.parametrize("release", JUDGED_RELEASES)
def test_aliases_are_refused_exactly_where_nova_refuses_them(release, tmp_path):
    target, every = core("releases").ForRelease(release).offline_target, list(cases())
    advised = sorted(set(mended(target)))
    files = [*(texts for _, _, texts in every), *([f"[pci]\nalias = {text}\n"] for text in advised)]
    answers = ask("nova_alias", {"files": files}, release)
    assert len(advised) > 2
    assert all(answers[len(every) :])
    assert 0.2 < sum(answers) / len(answers) < 0.8

    for number, ((aliases, in_placement, texts), is_taken) in enumerate(zip(every, answers, strict=False)):
        inis = [core("files.ini").Ini(f"{index}.conf", text) for index, text in enumerate(texts)]
        found = list(core("one_time_use.pci_config.check.aliases").alias_findings(inis, target))
        assert is_taken == all(one.severity != "error" for one in found), (texts, found)
        scheduler = core("scheduler.hardware.api").read_aliases(
            aliases, *target.releases, in_placement=bool(in_placement)
        )
        assert is_taken == (scheduler.fault is None), aliases
        if len(texts) == 1:
            filtered = plugin("filter.device_spec").device_spec(texts[0], release=release)["findings"]
            assert is_taken == all(one["code"] != "invalid-alias" for one in filtered), texts
        if len(texts) == 1 and number % 5 == 0:
            found = site_findings(
                tmp_path / "site",
                {"nova.conf": texts[0].encode(), "one_time_use.yml": {"aliases": aliases}},
                release=release,
            )
            refusing = {one["file"].rpartition("/")[2] for one in found if one["severity"] == "error"}
            assert ("nova.conf" not in refusing) == is_taken, texts
            assert is_taken or "one_time_use.yml" in refusing, aliases
