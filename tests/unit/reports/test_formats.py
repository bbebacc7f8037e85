"""Findings for a terminal, as JSON and as JUnit."""

import json
import random
from xml.etree import ElementTree

import pytest
from ansible.errors import AnsibleFilterError

from tests.support import plugin
from tests.support.reports import finding, report

table = plugin("filter.findings_report").findings_report

PLACED = finding("m1.b", "no such key.", key="hw_x", suggestion="hw:x", file="site/flavors.yml", line=12)
WARNED = finding("m1.a", "it is ignored.", "warning", "no-effect", file="site/flavors.csv")
VERSION_1 = """
{"version": 1,
 "summary": {"errors": 1, "warnings": 1, "codes": {"no-effect": 1, "unknown-key": 1}},
 "findings": [
   {"severity": "error", "code": "unknown-key", "subject": "m1.b", "key": "hw_x", "message": "m1.b: no such key.",
    "suggestion": "hw:x", "file": "site/flavors.yml", "line": 12},
   {"severity": "warning", "code": "no-effect", "subject": "m1.a", "key": null, "message": "m1.a: it is ignored.",
    "suggestion": null, "file": "site/flavors.csv"}]}
"""


def junit(tmp_path, findings):
    report(findings, junit=str(tmp_path / "junit.xml"))
    return ElementTree.parse(tmp_path / "junit.xml").getroot()


def test_the_table_has_errors_first_and_names_file_and_line():
    assert table([WARNED, PLACED, finding("m1.b")]).splitlines() == [
        "m1.b",
        "  ERROR    no such key. [unknown-key]",
        "           at site/flavors.yml:12",
        "  ERROR    it is wrong. [unknown-key]",
        "m1.a",
        "  warning  it is ignored. [no-effect]",
        "           at site/flavors.csv",
        "2 errors, 1 warning",
    ]
    assert table([]) == "0 errors, 0 warnings"


def test_a_flood_leaves_the_table_short_and_hides_no_other_error():
    flood = [finding(f"m{number}") for number in range(3000)]
    lines = table([WARNED, *flood, finding("rare", code="numa-split")]).splitlines()
    assert (len(lines), "rare" in lines) == (102, True)
    assert lines[-2].startswith("... and 2952 more: 2951 unknown-key, 1 no-effect.")
    assert lines[-1] == "3001 errors, 1 warning"
    assert [table(flood[:60], limit=limit).count("ERROR") for limit in (0, "3")] == [60, 3]


def test_a_huge_text_is_cut_and_keeps_its_code():
    lines = table([finding("s" * 10**5, "\x1b" * 10**6)]).splitlines()
    assert (len(lines) < 20, max(map(len, lines)), lines[-2].endswith("... [unknown-key]")) == (True, 100, True)


def test_control_characters_are_spelled_out_and_letters_are_not():
    assert table([finding("größe\r\x1b[2J\u202e\x9b\n", "two\nlines")]).splitlines()[:2] == [
        r"größe\r\x1b[2J\u202e\x9b\n",
        "  ERROR    two lines [unknown-key]",
    ]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"findings": []}, "findings is a mapping, not a list. Give the list of findings"),
        (["oops"], "findings, entry 1 is 'oops', not a mapping."),
        ([PLACED, {"severity": "error"}], "findings, entry 2: code is missing."),
        ([finding(severity="Error")], "severity is 'Error', not one of error, warning."),
        ([finding(line="twelve")], "line is 'twelve', not a whole number."),
    ],
)
def test_another_shape_is_refused(given, words):
    with pytest.raises(AnsibleFilterError, match=words):
        table(given)


def test_json_is_version_1(tmp_path):
    added = {"check_mode": False, "changes": []}
    report([WARNED, PLACED | {"line": "12"}], json=str(tmp_path / "a.json"))
    assert json.loads((tmp_path / "a.json").read_text()) == json.loads(VERSION_1) | added


def test_junit_fails_errors_only_and_gives_each_case_its_own_name(tmp_path):
    root = junit(tmp_path, [WARNED, PLACED, PLACED | {"line": 40}])
    cases = [(one.get("name"), one.get("file"), one.get("line"), one[0].tag) for one in root.iter("testcase")]
    assert cases == [
        ("the checks ran", None, None, "system-out"),
        ("m1.b: hw_x", "site/flavors.yml", "12", "failure"),
        ("m1.b: hw_x (2)", "site/flavors.yml", "40", "failure"),
        ("m1.a", "site/flavors.csv", None, "system-out"),
    ]
    assert [(one.get("tests"), one.get("failures")) for one in (root, root[0])] == [("4", "2")] * 2
    assert root.find(".//failure").text == "site/flavors.yml:12: error: m1.b: no such key. [unknown-key]"


def test_a_clean_run_has_a_passing_case(tmp_path):
    root = junit(tmp_path, [])
    assert (len(root.findall(".//testcase")), root.findall(".//failure"), root.get("failures")) == (1, [], "0")


def test_any_text_leaves_every_format_whole(tmp_path):
    pieces = [*map(chr, range(0xA1)), "]]>", "&#0;", "<!--", "\ud800", "\ufffe", "\uffff", "\u2028", "\U0001f600"]
    chance = random.Random(7)
    fields = ("code", "subject", "key", "message", "suggestion", "file")
    found = [finding(line=1) | {one: "".join(chance.choices(pieces, k=9)) for one in fields} for _ in range(300)]
    result = report(found, json=str(tmp_path / "a.json"), html=str(tmp_path / "a.html"), limit=0)
    assert all(line.isprintable() for line in result["text"].split("\n"))
    assert json.loads((tmp_path / "a.json").read_text())["findings"] == found
    assert (
        len(junit(tmp_path, found).findall(".//failure")) == (tmp_path / "a.html").read_text().count("<tr><td>") == 300
    )


def test_every_format_names_the_cloud_its_region_and_its_release(tmp_path):
    about = {"cloud": "<b>\x1b", "region": "North", "release": 2025.1, "release_source": "stated"}
    paths = {kind: str(tmp_path / kind) for kind in ("html", "json", "junit")}
    text = report([], about=about, **paths)["text"]
    assert text.startswith("Cloud <b>\\x1b, region North, OpenStack 2025.1 (stated)\n0 errors")
    assert "Cloud &lt;b&gt;\\x1b, region North, OpenStack 2025.1 (stated)" in (tmp_path / "html").read_text()
    assert json.loads((tmp_path / "json").read_text()).items() >= (about | {"release": "2025.1"}).items()
    properties = ElementTree.parse(tmp_path / "junit").iterfind("testsuite/properties/property")
    assert [one.get("value") for one in properties] == ["<b>\\x1b", "North", "2025.1", "stated"]
