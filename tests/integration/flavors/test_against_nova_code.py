"""The registry and the boot rules, held against Nova's own code. No service runs."""

import random
import re

import pytest

from tests.support import core
from tests.support.modules import errors, findings
from tests.support.oracle import ask
from tests.support.sweeps import sweep

from .generated import ENCRYPTABLE_IMAGE, cases

REGISTRY = core("flavors.registry.lookup").Registry()
CASES = sweep(2000, 8000, "GENERATED_FLAVORS")


@pytest.fixture(scope="module")
def nova_registry():
    dice = random.Random(1)
    values = ["", " 1", "-1", "0", "1", "15", "16", "1.0", "1_0", "TRUE", " on ", "maybe", "2MB", "2mb", "Large", "any"]
    values += ["".join(dice.choices("01,-^a: ", k=dice.randint(1, 6))) for _ in range(400)]
    keys = [one.name for one in REGISTRY.definitions if not one.parameters]
    return ask("nova_registry", {"values": values, "keys": keys})


def test_every_key_of_nova_is_registered_and_takes_the_same_values(nova_registry):
    assert len(nova_registry["validators"]) == 525
    for validator in nova_registry["validators"]:
        ours = REGISTRY.find(validator["key"])
        assert ours, f"Nova knows {validator['key']}, and the registry does not"
        assert {value: ours.rule.accepts(value) for value in validator["takes"]} == validator["takes"], ours.name
        assert set(ours.rule.choices) <= validator["takes"].keys(), ours.name
        assert (ours.status == "deprecated") == validator["deprecated"]


def test_the_registry_knows_which_keys_nova_validates(nova_registry):
    assert {key: REGISTRY.find(key).nova_validates for key in nova_registry["known"]} == nova_registry["known"]


@pytest.fixture(scope="module")
def verdicts():
    """Without an image, a flavor is right if it boots a plain image, or one that is made for memory encryption."""
    generated = list(cases(seed=34, count=CASES))
    questions = []
    for flavor, image in generated:
        stand_in = ENCRYPTABLE_IMAGE if "hw:mem_encryption" in flavor["extra_specs"] else {}
        questions.append({"flavor": flavor, "image": stand_in if image is None else image})
    answers = ask("nova_boot", questions)
    return [
        (flavor, image, nova, findings([flavor], image_properties=image))
        for (flavor, image), nova in zip(generated, answers, strict=True)
    ]


def test_an_error_exactly_where_nova_refuses_or_cannot_boot(verdicts):
    wrong = [verdict for verdict in verdicts if bool(errors(verdict[3])) != ("refused" in verdict[2])]
    assert not wrong, f"{len(wrong)} disagree, such as\n" + "\n".join(map(str, wrong[:6]))


def test_the_generated_flavors_reach_every_boot_rule_and_many_boot(verdicts):
    reached = {error["code"] for *_, found in verdicts for error in errors(found)}
    assert reached == {
        *("cpu-policy", "cpu-mask", "cpu-resources", "cpu-topology", "numa-split", "page-size", "page-fit"),
        *("locked-memory", "tpm-model", "pci-alias", "request-group", "image-conflict", "invalid-value"),
    }
    assert 0.3 < sum("refused" not in nova for _, _, nova, _ in verdicts) / len(verdicts) < 0.7


def test_a_warning_names_the_topology_that_nova_picks(verdicts):
    pairs = [
        (list(map(int, re.search(r"gets (\d+) x (\d+) x (\d+)", finding["message"]).groups())), nova["topology"])
        for _, _, nova, found in verdicts
        for finding in found
        if finding["code"] == "topology-ignored" and "topology" in nova
    ]
    assert len(pairs) > CASES / 80
    assert [ours for ours, _ in pairs] == [theirs for _, theirs in pairs]


def test_placement_is_asked_what_the_scheduler_would_ask(verdicts):
    comparable = [one for one in verdicts if "query" in one[2]]
    assert len(comparable) > CASES / 8
    for flavor, image, nova, _ in comparable:
        if image is None and "hw:mem_encryption" in flavor["extra_specs"]:
            image = ENCRYPTABLE_IMAGE
        parsed = None if image is None else core("flavors.check.boot.guest").Image(image, REGISTRY)
        query = core("flavors.read.fit").request_of(core("flavors.model").Flavor(**flavor), parsed).query()
        assert {name: sorted(value.split(",")) for name, value in query.items()} == nova["query"], (flavor, image)
