"""The registry and the boot rules, held against the own code of each release of Nova. No service runs."""

import functools
import random
import re

import pytest

from tests.environment.older import NEWEST
from tests.support import core
from tests.support.modules import errors, findings
from tests.support.oracle import JUDGED_RELEASES, ask
from tests.support.sweeps import sweep

from .generated import ENCRYPTABLE_IMAGE, RARE, cases

REGISTRY = core("flavors.registry.lookup").Registry()
CASES = sweep(1200, 8000, "GENERATED_FLAVORS")
KEYS = [one.name for one in REGISTRY.definitions if not one.parameters]
KEYS += [f"trait:{name}" for name in core("standard_names").standard_traits()]
NEVER_READ = {f"hw:max_cpu_{part}": f"hw:cpu_max_{part}" for part in ("sockets", "cores", "threads")}


@pytest.fixture(scope="module", params=JUDGED_RELEASES)
def release(request):
    return core("releases").release_named(request.param)


@functools.cache
def registry_of(number):
    dice = random.Random(1)
    values = ["", " 1", "-1", "0", "1", "15", "16", "1.0", "1_0", "TRUE", " on ", "maybe", "2MB", "2mb", "Large", "any"]
    values += ["".join(dice.choices("01,-^a: ", k=dice.randint(1, 6))) for _ in range(sweep(150, 400))]
    values += sorted({choice for one in REGISTRY.definitions for choice in one.rule.choices})
    return ask("nova_registry", {"values": values, "keys": KEYS}, number)


def test_every_key_of_nova_is_registered_and_takes_the_same_values(release):
    validators = registry_of(release.number)["validators"]
    assert len(validators) > 490
    for validator in validators:
        key = validator["key"]
        if key in NEVER_READ:
            (error,) = findings([{"name": "f", "extra_specs": {key: "2"}}], release=release.number)
            assert (error["code"], error["suggestion"]) == ("unknown-key", NEVER_READ[key])
            continue
        ours = REGISTRY.find(key)
        assert ours, f"Nova knows {key}, and the registry does not"
        takes = {one: ours.rule.accepts(one) and not REGISTRY.lack(key, one, release) for one in validator["takes"]}
        assert takes == validator["takes"], key
        assert (ours.status == "deprecated") == validator["deprecated"]


def test_a_key_is_in_the_release_exactly_if_nova_validates_or_reads_it(release):
    nova = registry_of(release.number)
    has = {key for key in KEYS if not REGISTRY.lack(key, "", release)}
    of_ironic = {key for key in KEYS if REGISTRY.find(key).drivers == ("ironic",)}
    assert has - of_ironic == {key for key in KEYS if nova["known"][key] or nova["read"].get(key)}


def test_only_a_key_that_nova_knows_is_sent_to_its_validator(release):
    checker = core("flavors.check.checker").Checker(REGISTRY, target=core("releases").Target((release,), "stated"))
    known = {key for key, is_known in registry_of(release.number)["known"].items() if is_known}
    sent = {key for key in KEYS if not REGISTRY.lack(key, "", release) and checker.nova_should_validate(key, "")}
    # The first point releases of these two refuse what their last ones take.
    assert sent == known - set(NEVER_READ.values() if release.number in ("2024.2", "2025.1") else ())


def test_an_image_property_or_value_is_missed_exactly_where_nova_lacks_it(release):
    has, newest = registry_of(release.number)["image"], registry_of(NEWEST)["image"]
    for name, values in newest.items():
        for value in values or ["1"]:
            found = findings([{"name": "f"}], image_properties={name: value}, release=release.number)
            expected = ["warning"] if name not in has else ["error"] if values and value not in has[name] else []
            assert [one["severity"] for one in found if one["code"] == "not-in-release"] == expected, (name, value)


@pytest.fixture(scope="module")
def verdicts(release):
    """Without an image, a flavor is right if it boots a plain image, or one that is made for memory encryption."""
    generated = list(cases(seed=34, count=CASES))
    questions = []
    for number, (flavor, image) in enumerate(generated):
        if number % 3 and number >= len(RARE):  # a key that the release lacks would hide a miss of any other rule
            specs = flavor["extra_specs"].items()
            flavor["extra_specs"] = {key: value for key, value in specs if not REGISTRY.lack(key, value, release)}
        stand_in = ENCRYPTABLE_IMAGE if "hw:mem_encryption" in flavor["extra_specs"] else {}
        questions.append({"flavor": flavor, "image": stand_in if image is None else image})
    answers = ask("nova_boot", questions, release.number)
    return [
        (flavor, image, nova, findings([flavor], image_properties=image, release=release.number))
        for (flavor, image), nova in zip(generated, answers, strict=True)
    ]


def test_an_error_exactly_where_nova_refuses_or_cannot_boot(verdicts):
    wrong = [verdict for verdict in verdicts if bool(errors(verdict[3])) != ("refused" in verdict[2])]
    assert not wrong, f"{len(wrong)} disagree, such as\n" + "\n".join(map(str, wrong[:6]))


def test_the_generated_flavors_reach_every_boot_rule_and_many_boot(release, verdicts):
    reached = {error["code"] for *_, found in verdicts for error in errors(found)}
    assert reached == {
        *("cpu-policy", "cpu-mask", "cpu-resources", "cpu-topology", "numa-split", "page-size", "page-fit"),
        *("locked-memory", "tpm-model", "pci-alias", "request-group", "image-conflict", "invalid-value"),
        *["not-in-release"] * (release.number != NEWEST),
    }
    assert 0.25 < sum("refused" not in nova for _, _, nova, _ in verdicts) / len(verdicts) < 0.7


def test_a_warning_names_the_topology_that_nova_picks(verdicts):
    pairs = [
        (list(map(int, re.search(r"gets (\d+) x (\d+) x (\d+)", finding["message"]).groups())), nova["topology"])
        for _, _, nova, found in verdicts
        for finding in found
        if finding["code"] == "topology-ignored" and "topology" in nova
    ]
    assert len(pairs) > CASES / 80
    assert [ours for ours, _ in pairs] == [theirs for _, theirs in pairs]


def test_placement_is_asked_what_the_scheduler_would_ask(release, verdicts):
    comparable = [one for one in verdicts if "query" in one[2]]
    assert len(comparable) > CASES / 8
    for flavor, image, nova, _ in comparable:
        if image is None and "hw:mem_encryption" in flavor["extra_specs"]:
            image = ENCRYPTABLE_IMAGE
        parsed = None if image is None else core("flavors.check.boot.image").Image(image, REGISTRY, release)
        query = core("scheduler.query").query_of(core("flavors.model").Flavor(**flavor), parsed, release).parameters()
        assert {name: sorted(value.split(",")) for name, value in query.items()} == nova["query"], (flavor, image)
