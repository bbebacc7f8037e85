"""The journal of a run, and what is made of it."""

import json

import pytest

from tests.support import core
from tests.support.modules import Failure

site_run, PartChange = core("reports.site_run"), core("plan").PartChange


@pytest.fixture
def journal(tmp_path):
    journal = core("reports.journal").Journal(tmp_path / "journal", check_mode=True)
    journal.add("watched")
    return journal


def step(journal, name, host="localhost", **options):
    return site_run.site_progress(site_run.ProgressOptions(name, **options), host, journal)


def note(journal, module, *changes, host=None, is_hidden=False, **more):
    result = core("plan").Run(diff=True).result([PartChange(*change) for change in changes], [])
    journal.note_result(module, host, result | more, is_hidden=is_hidden)


def test_the_review_has_the_losses_first_and_each_field(journal):
    step(journal, "open", files={"flavors": ["a"], "node_traits": ["b"], "server_devices": ["c"]})
    note(journal, "node_traits", ("metal\x1b1", {"traits": ["A"]}, {"traits": ["A", "B"]}))
    old, new = {"ram": 1, "extra_specs": {"a": "1"}}, {"ram": 2, "extra_specs": {"b": ""}}
    unmanaged = [{"name": "m1.c", "message": "m1.c: the site does not state hw:x."}]
    note(
        journal, "flavors", ("m1.a", {}, {"name": "m1.a", "ram": 1, "disk": 0}), ("m1.b", old, new), unmanaged=unmanaged
    )
    lines, last_line, _ = site_run.conclusion(journal)
    assert lines == [
        *("Losses", "  update m1.b (flavors)", "    ! It loses extra_specs.a.", "    ~ ram: 1 -> 2"),
        *("    - extra_specs.a: 1", '    + extra_specs.b: ""', ""),
        *("Other changes that would be made", "  update metal\\x1b1 (node_traits)", "    + traits: B"),
        *("  create m1.a (flavors)", "    + ram: 1, disk: 0", ""),
        *("Left alone", "  m1.c: the site does not state hw:x.", "", "Not reached", "  server_devices", ""),
    ]
    counts = "3 changes would be made (2 update, 1 create), 1 with a loss"
    assert last_line == f"rackwright: {counts}; not reached: server_devices."


@pytest.mark.parametrize(("limit", "creates"), [(50, 500), (0, 600)])
def test_a_flood_of_changes_hides_no_loss_and_the_file_has_all(journal, tmp_path, limit, creates):
    step(journal, "open", files={"flavors": ["a"]}, report={"json": str(tmp_path / "a.json"), "limit": limit})
    note(
        journal,
        "flavors",
        *((f"a{n}", {}, {"ram": 1}) for n in range(600)),
        *((f"z{n}", {"ram": 1}, {}) for n in range(600)),
    )
    text = "\n".join(site_run.conclusion(journal).review)
    assert (text.count("  delete z"), text.count("  create a"), "100 more (100 create)" in text) == (
        600,
        creates,
        bool(limit),
    )
    assert len(json.loads((tmp_path / "a.json").read_text())["changes"]) == 1200


def test_a_run_that_is_killed_leaves_no_report_that_passes(journal, tmp_path):
    path, junit = tmp_path / "a.json", tmp_path / "a.xml"
    path.write_text('{"outcome": "complete"}')
    step(journal, "open", files={"flavors": ["a"]}, report={"json": str(path), "junit": str(junit)})
    note(journal, "flavors")
    outcomes = []
    for name in ("guard", "report", "close"):
        step(journal, name)
        outcomes.append((json.loads(path.read_text())["outcome"], "<failure" in junit.read_text()))
    assert outcomes == [("running", True), ("running", True), ("complete", False)]


def test_without_the_callback_no_site_is_known_to_be_complete(journal):
    journal.discard()
    step(journal, "open")
    assert step(journal, "close")["ansible_stats"]["data"]["report_outcome"]["outcome"] == "unknown"


def test_an_encrypted_template_shows_which_parts_change_and_no_value(journal):
    def side(word):
        args = {"settings": [{"name": "Community", "value": word}], word[:3]: word}
        return {"steps": [{"interface": "bios", "step": "apply", "priority": 1, "args": args}], "extra": {"a": word}}

    result = core("plan").Run(diff=True).result([PartChange("CUSTOM_A", side("old-word"), side("new-word"))], [])
    journal.note_result("deploy_templates", None, result, is_hidden=False, is_encrypted=True)
    (change,) = journal.read().run_account().changes
    assert ("-word" in str(change), change["loss"]) == (False, "It loses steps.bios.apply.args.old.")
    assert [(one["before"], one["after"]) for one in change["fields"]] == [
        *(("******", "******"), ("******", None), (None, "******"), ("******", "******"))
    ]


def test_each_imported_site_is_reviewed_and_its_report_holds_no_other_play(journal, tmp_path):
    paths = [tmp_path / "east.json", tmp_path / "west.json"]
    for path, areas in zip(paths, (["flavors", "aggregates"], ["flavors"]), strict=True):
        step(journal, "open", files=dict.fromkeys(areas, ("a",)), report={"json": str(path)})
        note(journal, "flavors", ("m1.old", {"ram": 1}, {}))
        step(journal, "close")
    written = paths[1].read_text()
    note(journal, "aggregates", ("own", {}, {"hosts": ["a"]}))
    journal.note_failure(core("reports.account").Failure("web", "A task of the user", "https://me:word@db failed"))
    lines, last_line, _ = site_run.conclusion(journal, {"web"})
    assert (lines.count("  delete m1.old (flavors)"), "word" in str(lines), paths[1].read_text()) == (2, False, written)
    assert last_line.endswith("(2 delete, 1 create), 2 with a loss; 1 failure; not reached: aggregates.")


def test_a_run_without_a_site_names_its_losses_and_a_dry_run_counts_a_device_once(journal):
    for _ in range(2):
        note(journal, "one_time_pool", ("cmp1_0000:0A:00.0", {"reserved": 0}, {"reserved": 1}))
    journal.note_task("metadata_datapath", "cmp1", "Remove the reconciler", removes=True)
    note(journal, "flavors", changed=True)
    lines, last_line, _ = site_run.conclusion(journal)
    assert lines == ["Losses", "  run Remove the reconciler (metadata_datapath on cmp1)", "    ! It deletes files.", ""]
    assert last_line == "rackwright: 3 changes would be made (2 run, 1 update), 1 with a loss."


def test_what_is_left_alone_is_counted_past_the_limit(journal):
    step(journal, "open", files={"flavors": ["a"]})
    note(journal, "flavors", unmanaged=[{"name": f"f{n}", "message": "a key"} for n in range(503)])
    assert "  ... and 3 more. A report file lists all." in site_run.conclusion(journal).review


def test_a_task_with_no_log_is_counted_and_not_named(journal):
    step(journal, "open", files={"flavors": ["a"]})
    note(journal, "flavors", ("secret.a", {"ram": 77}, {}), ("secret.b", {"ram": 77}, {}), is_hidden=True)
    told = str(site_run.conclusion(journal))
    assert ("secret" in told, "77" in told, "2 changes would be made (2 delete), 2 with a loss" in told) == (
        False,
        False,
        True,
    )


def test_the_guard_stops_for_a_host_that_has_begun_and_not_passed(journal):
    step(journal, "open", files={"flavors": ["a"], "one_time_use": ["b"]}, hosts={"one_time_use": ["a", "b", "c"]})
    for name, host in (("begun", "a"), ("begun", "b"), ("passed", "a")):
        step(journal, name, host, area="one_time_use")
    with pytest.raises(Failure, match="devices of b are not protected"):
        step(journal, "guard")
    step(journal, "passed", "b", area="one_time_use")
    assert step(journal, "guard") == {"changed": False}


def test_a_detach_and_a_changed_line_are_losses_and_a_rewritten_flow_is_none():
    def loss(module, before, after, **summary):
        result = {
            "changes": [{"name": "a", "action": "update", **summary}],
            "diff": [{"before": before, "after": after}],
        }
        return core("reports.changes").changes_in(module, None, result)[0]["loss"]

    devices = [{"device": f"volume {action}", "action": action} for action in ("attach", "detach", "retag")]
    told = "It loses volume detach. It is without volume retag until the new tag is set."
    assert loss("server_devices", {}, {}, devices=devices) == told
    assert loss("nova_pci_config", "a\nb\n", "a\nc\n") == "It loses 1 line."
    assert loss("nova_pci_config", "a\n", "a\nc\n") is None
    assert loss("metadata_datapath", {"flows": ["a"]}, {"flows": ["b"]}) is None
    assert (
        loss("flavors", {"ram": 1}, "", action="delete", servers_unseen=True)
        == "It is deleted. Not all servers could be seen."
    )


def test_a_rescued_failure_is_none_and_a_write_that_broke_off_is_a_change(journal):
    for host in ("rescued", "failed"):
        journal.note_failure(core("reports.account").Failure(host, "A task", "It broke."))
    note(journal, "metadata_datapath", host="failed", changed=True, failed=True)
    last_line = site_run.conclusion(journal, {"failed"}).last_line
    assert last_line == "rackwright: 1 change would be made (1 unfinished); 1 failure."
