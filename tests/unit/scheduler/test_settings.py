"""The scheduler's settings, from a nova.conf or a mapping."""

import json

import pytest

from tests.support import core
from tests.support.modules import Failure, failure_of

settings = core("scheduler.settings")
SECRET = "hunter2"
ALIAS = {"name": "gpu", "vendor_id": "10de", "product_id": "20b5"}
CONF = f"""\
[DEFAULT]
transport_url = rabbit://nova:{SECRET}@mq/
default_schedule_zone = "east"
pci_alias = {json.dumps(ALIAS | {"name": "old"})}
[filter_scheduler]
enabled_filters = AllHostsFilter
[pci]
alias = {json.dumps(ALIAS)}
[Filter_Scheduler]
enabled_filters: ComputeFilter,
    NUMATopologyFilter,
pci_in_placement = YES
[placement]
password = {SECRET}
"""


def read(text):
    return settings.settings_from(settings.from_file("nova.conf", text.encode()))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_file_is_read_as_nova_reads_it(ending):
    found = read(CONF.replace("\n", ending))
    assert (found.enabled_filters, found.pci_in_placement) == (("ComputeFilter", "NUMATopologyFilter"), True)
    assert [json.loads(one)["name"] for one in found.alias] == ["old", "gpu"]
    assert (found.default_schedule_zone, found.unresolved, found.ignored) == ("east", (), ())
    assert SECRET not in repr(found)


@pytest.mark.parametrize(
    "given",
    [
        {"enabled_filters": "A, B", "alias": ALIAS, "image_metadata_prefilter": "True", "default_schedule_zone": None},
        {"enabled_filters": ["A", "B"], "aliases": [ALIAS], "image_metadata_prefilter": True},
        {
            "filter_scheduler": {"enabled_filters": "A,B", "host_subset_size": 3},
            "Scheduler": {"image_metadata_prefilter": 1},
            "default": {"pci_alias": [ALIAS]},
            "database": {"connection": SECRET},
        },
    ],
)
def test_a_mapping_has_plain_names_or_sections(given):
    expected = {"enabled_filters": ["A", "B"], "alias": [ALIAS], "image_metadata_prefilter": True}
    assert settings.from_mapping(given) == expected == settings.from_mapping(expected)


def test_no_settings_are_not_the_same_as_default_ones():
    assert [settings.settings_from(one).knows("enabled_filters") for one in (None, "", {})] == [False, False, True]


@pytest.mark.parametrize(("given", "doubts"), [(None, 1), ({}, 0)])
def test_the_hint_query_is_unchecked_while_the_filters_are_not_known(given, doubts):
    model, newest = core("scheduler.model"), max(core("releases").Release)
    boot = model.Boot(hints=model.Hints(has_query=True))
    context = core("scheduler.rules.context").Context(
        model.Fleet([], []), settings.settings_from(given), newest, boot, "f", {}
    )
    found = core("scheduler.rules.filters").filter_doubts(context, set())
    assert ["JsonFilter" in one for one in found] == [True] * doubts


@pytest.mark.parametrize(
    ("text", "unresolved"),
    [
        ("enabled_filters = {{ filters | join(',') }}", ["enabled_filters"]),
        ("{% if gpus %}\n  enabled_filters = A\n{% endif %}\npci_in_placement = true", ["enabled_filters"]),
        ("enabled_filters = A{% if b %},B{% endif %}", ["enabled_filters"]),
        ("enabled_filters = A,\n{% for one in more %}\n  B,\n{% endfor %}\n  C", ["enabled_filters"]),
        ("enabled_filters = {% raw %}A{% endraw %}", ["enabled_filters"]),
        ("isolated_hosts = $my_ip", ["isolated_hosts"]),
        ("[pci]\n{% for one in gpus -%}\nalias = {{ one | to_json }}\n{% endfor %}", ["alias"]),
        ("{# enabled_filters = A\n#}\n{% set a = 1 %}\nweight_classes = {{ a }}\npci_in_placement = on", []),
        ("{% if a %}\npci_in_placement = off\n{% endif %}\npci_in_placement = on", []),
    ],
)
def test_what_a_template_sets_is_not_known(text, unresolved):
    found = read(f"[filter_scheduler]\n{text}\n")
    assert (list(found.unresolved), found.enabled_filters) == (unresolved, settings.DEFAULT_FILTERS)
    assert found.pci_in_placement == ("pci_in_placement" in text)


@pytest.mark.parametrize("line", ["{% include 'more.conf' %}", "{{ extra_settings }}"])
def test_text_from_elsewhere_may_set_anything(line):
    found = read(f"[filter_scheduler]\npci_in_placement = true\n{line}\n")
    assert (found.knows("enabled_filters"), found.knows("alias")) == (False, False)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            f"[filter_scheduler]\nenabled_filters = A\n password = {SECRET}",
            "line 2: Nova cannot read the value of enabled",
        ),
        (f"[DEFAULT]\ndefault_schedule_zone = a\n {SECRET}", "line 2: Nova cannot read the value of default_schedule"),
        (f"[scheduler]\nimage_metadata_prefilter = true # {SECRET}", "true or false, with no comment"),
        (f"[DEFAULT]\n{SECRET}", "line 2 is not NAME = VALUE"),
        ("\ufeff[DEFAULT]", "byte order mark"),
        ("", "has no section"),
        ("\udcff", "UTF-8"),
    ],
)
def test_a_broken_file_is_refused_without_quoting_it(content, words):
    with pytest.raises(Failure, match=words) as caught:
        settings.from_file("nova.conf", content.encode(errors="surrogateescape"))
    assert SECRET not in str(caught.value)


def test_an_alias_that_swallowed_the_next_line_keeps_only_its_place():
    found = read(f"[pci]\nalias = {json.dumps(ALIAS)}\n password = {SECRET}\n")
    assert (len(found.alias), SECRET in repr(found)) == (1, False)


def test_an_option_that_nova_would_not_read_is_a_warning():
    found = read("[scheduler]\nenabled_filters = A\n[filter_scheduler]\nenabled_filter = B\n[cinder]\nalias = c\n")
    assert found.enabled_filters == settings.DEFAULT_FILTERS
    assert [one.text for one in found.findings] == [
        f"Nova does not read {place}. Write enabled_filters, under [filter_scheduler]."
        for place in ("[filter_scheduler] enabled_filter", "[scheduler] enabled_filters")
    ]
    assert [one.key for one in settings.settings_from({"filters": ["A"]}).findings] == ["filters"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"scheduler": {"enable_filters": []}}, "Did you mean enabled_filters?"),
        ({"scheduler": ["ComputeFilter"]}, "scheduler is a list"),
        ({"scheduler": {"enabled_filters": [{"a": 1}]}}, "cannot read the value of enabled_filters"),
        ({"scheduler": {"max_instances_per_host": "many"}}, "a whole number"),
        ({"hosts": {"cmp1": "up"}}, "hosts: cmp1 is 'up'"),
        ({"hosts": {"cmp1": {"cells": [{"id": "x"}]}}}, "hosts: cmp1: cells, entry 1"),
        ({"hosts": {"cmp1": {"cells": [], "supported_instances": 3}}}, "hosts: cmp1: unread or supported_instances"),
        ({"hosts": {"cells": [], "host": "cmp1"}}, "by inventory name"),
        ({"availability_zone": "nova:cmp1"}, "Give only the zone"),
        ({"server": "db", "project": "a"}, "Leave project out"),
        ({"limit": 0}, "limit is 0"),
    ],
)
def test_bad_options_fail_before_any_login(options, words):
    assert words in failure_of("flavor_fit_info", cloud="no-such-cloud", **options)[0]
