"""A site's own definitions, and the pages and metadefs that are made from the registry."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import docutils.core
import pytest
from ansible.errors import AnsibleFilterError
from docutils import nodes
from markdown_it import MarkdownIt

from tests.support import core, plugin
from tests.support.modules import codes, findings

page = plugin("filter.extra_spec_docs").extra_spec_docs
metadefs = plugin("filter.extra_spec_metadefs").extra_spec_metadefs
BUILT_IN = core("flavors.registry.lookup").BUILT_IN
DEFINITIONS = [
    {"name": "site:tier", "value": {"enum": ["gold", "silver"]}},
    {"name": "site:rack.{n}", "parameters": {"n": r"\d+"}, "value": {"max": 9}, "depends_on": ["site:tier=gold"]},
    {"name": "site:class", "replacement": "site:tier"},
    {"name": "hw:cpu_policy", "value": {"enum": ["anything"]}},
]
NOVA_PLUGIN = """
from nova.api.validation.extra_specs import base

def register():
    return [
        base.ExtraSpecValidator(name="acme:level", description="A level.", value={"type": int, "min": 1}),
        base.ExtraSpecValidator(name="hw:pmu", description="Not ours.", value={"type": str}),
        base.ExtraSpecValidator(name="acme:id", description="", value={"type": str, "pattern": "(a+)+"}),
    ]
"""


def check(specs, **options):
    return findings([{"name": "f", "extra_specs": specs}], **options)


@pytest.mark.parametrize(
    ("specs", "expected"),
    [
        ({"site:tier": "gold", "site:rack.12": 3}, []),
        ({"site:tier": "glod"}, [("invalid-value", "gold")]),
        ({"site:teir": "gold"}, [("unknown-key", "site:tier")]),
        ({"site:tier": "gold", "site:rack.1": 10}, [("invalid-value", None)]),
        ({"site:tier": "silver", "site:rack.1": 1}, [("missing-dependency", None)]),
        ({"site:class": "a"}, [("deprecated-key", "site:tier")]),
        ({"hw:cpu_policy": "anything"}, [("invalid-value", None)]),
    ],
)
def test_yaml_definitions_count_and_built_in_ones_win(specs, expected):
    assert [(one["code"], one["suggestion"]) for one in check(specs, definitions=DEFINITIONS)] == expected


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ({"description": "x"}, "no name"),
        ({"name": "a:b", "valeu": {}}, "Did you mean value"),
        ({"name": "a:b", "value": {"pattern": "("}}, "not a regular expression"),
        ({"name": "a:b", "value": {"min": 2, "max": 1}}, "min is above max"),
        ({"name": "a:{b}"}, "one parameter for each"),
    ],
)
def test_a_bad_definition_is_named(definition, cause):
    with pytest.raises(AnsibleFilterError, match=f"entry 1.*{cause}"):
        check({}, definitions=[definition])


def test_novas_validator_plugins_load_without_nova_and_a_broken_one_is_a_warning(tmp_path, monkeypatch):
    (tmp_path / "acme_specs.py").write_text(NOVA_PLUGIN)
    (tmp_path / "acme-1.dist-info").mkdir()
    (tmp_path / "acme-1.dist-info/METADATA").write_text("Name: acme\nVersion: 1\n")
    entry_points = "[nova.api.extra_spec_validators]\nacme = acme_specs\nlost = acme_lost\n"
    (tmp_path / "acme-1.dist-info/entry_points.txt").write_text(entry_points)
    monkeypatch.syspath_prepend(tmp_path)
    assert codes(check({"acme:level": 1})) == ["broken-validator"]
    assert codes(check({"acme:level": 0, "hw:pmu": "x"}, ignore=["broken-validator"])) == ["invalid-value"] * 2
    assert "acme:level" in page([], "markdown")
    assert codes(check({"acme:id": ALMOST}, ignore=["broken-validator"])) == ["invalid-value"]


SLOW, ALMOST = "([a-z0-9]+-?)+", "a" * 44 + "_"
SLOW_DEFINITIONS = [{"name": "site:id", "value": {"pattern": SLOW}}, {"name": "site:of.{x}", "parameters": {"x": SLOW}}]


@pytest.mark.parametrize(
    ("specs", "code"),
    [
        ({"site:id": ALMOST}, "invalid-value"),
        ({"site:id": "A" + ALMOST}, "invalid-value"),  # refused at once, but the guess in lower case is not
        ({f"site:of.{ALMOST}": 1}, "unknown-key"),
        ({f"site:fo.{ALMOST}": 1}, "unknown-key"),
    ],
)
def test_a_pattern_that_backtracks_gives_a_finding_in_any_thread_and_still_takes_what_matches(specs, code):
    good = {"site:id": "a" * 200 + "-b", "site:of." + "a" * 200: 1}
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(lambda given: check(given, definitions=SLOW_DEFINITIONS), [specs, good]))
    assert [codes(one) for one in found] == [[code], []]


def test_a_slow_pattern_is_named_even_for_an_allowed_key_and_in_metadefs():
    for specs in ({"site:id": ALMOST}, {f"site:of.{ALMOST}": 1}):
        (found,) = check(specs, definitions=SLOW_DEFINITIONS, allow=["site:*"])
        assert (SLOW in found["message"], "takes too long" in found["message"]) == (True, True)
    with pytest.raises(AnsibleFilterError, match="takes too long"):
        metadefs([{"name": "site:{x}", "parameters": {"x": "(|)" * 60 + "x"}}])


def test_forks_match_side_by_side_with_their_parent():
    """As Ansible's workers do."""

    def match_all(letter):
        texts = [f"{letter}{number}\n\ud800" for number in range(200)]
        assert [expressions.whole_match("(?s)(?P<all>.*)", text)["all"] for text in texts] == texts

    expressions = core("expressions")
    assert expressions.starts_match("0[12]", ["01a", "03", "a01"]) == [True, False, False]
    child = multiprocessing.get_context("fork").Process(target=match_all, args=("a",))
    child.start()
    match_all("b")
    child.join(60)
    assert child.exitcode == 0


MARKUP = [
    ".. include:: other.rst",
    "<b>bold</b> [link](x) *star* `tick` &amp; \\",
    "# title",
    "1. item",
    "see target_ and |substitution| and :math:`x`::",
    "----",
]


@pytest.mark.parametrize("text", MARKUP)
def test_descriptions_stay_text_in_both_formats(text):
    definitions = [{"name": "site:a_`b`", "description": text}]
    tree = docutils.core.publish_doctree(page(definitions, "rst"), settings_overrides={"halt_level": 2})
    assert text in [paragraph.astext() for paragraph in tree.findall(nodes.paragraph)]
    assert {one.name for one in BUILT_IN} | {"site:a_`b`"} <= {title.astext() for title in tree.findall(nodes.title)}
    blocks = [token.children for token in MarkdownIt().parse(page(definitions, "markdown")) if token.children]
    assert [("text", text)] in [[(part.type, part.content) for part in block] for block in blocks]


def test_metadefs_offer_every_fixed_key():
    offered = {key: rule for namespace in metadefs(DEFINITIONS) for key, rule in namespace["properties"].items()}
    assert {one.name for one in BUILT_IN if not one.parameters} <= offered.keys()
    assert (offered["site:rack.0"]["maximum"], offered["hw:pmu"]["type"]) == (9, "boolean")
