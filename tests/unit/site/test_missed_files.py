"""A slip in the name of a file or of the folder must not lift a hold."""

import pytest

from tests.support.modules import Failure
from tests.support.sites import run_variables, site_variables, write_site

FLAVORS = {"flavors.yml": [{"name": "a"}]}
HOLD = {"hold": ["cmp1_*"]}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (FLAVORS | {"one_time_devices.yml": HOLD}, "Did you mean one_time_use.yml"),
        ({"one_time_use.yml.txt": HOLD}, "Did you mean one_time_use.yml"),
        (FLAVORS | {"one_time_use/gpu.yml": HOLD}, "a folder is not read"),
        (FLAVORS | {"evidence.json": HOLD}, "would not be held"),
        (FLAVORS | {"prod.yml": {"one_time_use_hold": "cmp1_*"}}, "would not be held"),
        (FLAVORS | {"one_time_use_prod.yml": "hold: ["}, "cannot be opened"),
        ({"one_time_use.yml": {"hold": ["a"]}, "holds.yml": HOLD}, "Move what it holds"),
        ({"one_time_use.yml": {"hold": ["a"]}, "rack7.yml": HOLD}, "would not be held"),
        ({"prod/one_time_use.yml": HOLD}, "prod as the site"),
        (FLAVORS | {"prod/one_time_use.yml": HOLD}, "prod as the site"),
        ({"settings.yml": {}, "prod/one_time_use.yml": HOLD}, "prod as the site"),
        (FLAVORS | {"prod/settings.yml": {"one_time_use_hold": ["a"]}}, "prod as the site"),
        ({"one_time_use.yml": "hold: [a]\nhold: [b]"}, "is given twice"),
        ({"prod/flavors.yml": "[]"}, "holds no file of a site"),
        ({}, "holds no file of a site"),
    ],
)
def test_a_site_whose_holds_may_have_been_missed_is_refused(site, files, words):
    with pytest.raises(Failure, match=words):
        site_variables(write_site(site, files), "one_time_use", "cmp1")
    with pytest.raises(Failure, match=words):
        run_variables({"site": str(site), "inventory_hostname": "cmp1"}).for_role("one_time_use")


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"flavours.yml": "[", "networks.yml": "{", "README.md": "hold: a"},
        {"group_vars/one_time_use.yml": {"one_time_use_hold": ["b"]}},
        {"prod.yml": {"one_time_use_hold": ["given"]}},
        {"one_time_use.yml": {"hold": []}, "one_time_use.yml.orig": HOLD, "old/one_time_use.yml": HOLD},
    ],
)
def test_a_sound_site_needs_no_such_file(site, files):
    found = site_variables(write_site(site, FLAVORS | files), "one_time_use", "cmp1", one_time_use_hold=["given"])
    assert found in ({}, {"one_time_use_hold": ["given"]})


@pytest.mark.parametrize("name", ["Site", "sites", "stie", "site_dir", "site_path"])
def test_a_site_that_is_named_under_a_near_miss_is_refused(site, name):
    def variables(value, **inventory):
        return run_variables(inventory, {name: str(value)}).for_role("one_time_use")["variables"]

    assert variables("london") == variables(write_site(site, {"index.html": "a"})) == {}
    write_site(site, {"one_time_use.yml": HOLD})
    assert variables(site, site_ignore="mistyped-variable") == {}
    with pytest.raises(Failure, match=r"Did you mean site\?"):
        variables(site)


def test_a_file_can_keep_holds_and_can_neither_stop_that_nor_end_one(site):
    def variables(settings, **inherited):
        return site_variables(write_site(site, {"one_time_use.yml": settings}), "one_time_use", "cmp1", **inherited)

    assert variables("keep_holds: yes") == {"one_time_use_keep_holds": True}
    assert variables("keep_holds: false", one_time_use_keep_holds="true") == {"one_time_use_keep_holds": "true"}
    for settings in ("keep_holds: maybe", "end_holds: [a]", "retire: [a]"):
        with pytest.raises(Failure, match=settings.partition(":")[0]):
            variables(settings)
