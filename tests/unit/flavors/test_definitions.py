"""A site's own definitions, and the pages and metadefs that are made from the registry."""

import docutils.core
import pytest
from ansible.errors import AnsibleFilterError
from docutils import nodes
from markdown_it import MarkdownIt

from tests.support import core, plugin
from tests.support.jobs import codes, findings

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
