"""How the module report writes, what it refuses, and the tasks that the playbooks share."""

import json
import os

import pytest

from tests.environment import ROOT
from tests.support.modules import Failure
from tests.support.playbooks import ansible_playbook, write_playbook
from tests.support.reports import bare_metal, device, everything, finding, fit, report


def paths(folder):
    return {kind: str(folder / f"report.{kind}") for kind in ("html", "json", "junit")}


def test_a_second_run_changes_nothing(tmp_path):
    findings, sections = everything()
    files = paths(tmp_path / "new/folder")
    assert [one["action"] for one in report(findings, sections, **files)["changes"]] == ["create"] * 3
    sections["devices"] = [one | {"surveyed_at": "later", "generation": 9} for one in reversed(sections["devices"])]
    assert report(findings, sections, **files)["changed"] is False
    result = report(findings, sections | {"title": "Another"}, diff=True, **files)
    assert (result["changes"], len(result["diff"])) == ([{"name": files["html"], "action": "update"}], 1)


def test_blank_names_write_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = os.listdir()
    assert (report(html="", json="  ")["files"], os.listdir()) == ({}, before)
    assert report(html=" here.html ")["files"] == {"html": str(tmp_path / "here.html")}


def test_a_link_and_a_mode_are_kept(tmp_path):
    target, link, usual = tmp_path / "target", tmp_path / "link", tmp_path / "usual"
    target.touch(0o640)
    usual.touch()
    link.symlink_to(target)
    report(json=str(link), junit=str(tmp_path / "new"))
    assert (link.is_symlink(), json.loads(target.read_text())["version"]) == (True, 1)
    assert (target.stat().st_mode & 0o777, (tmp_path / "new").stat().st_mode) == (0o640, usual.stat().st_mode)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (".", "is not a regular file"),
        ("new/", "is not a regular file"),
        ("pipe", "is not a regular file"),
        ("a\0b", "holds a control character"),
        ("pipe/a", r"cannot be written \("),
        ("./b.json", "is also the file of another report"),
    ],
)
def test_a_bad_path_is_refused_and_the_findings_are_still_told(tmp_path, name, words):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Failure, match=words) as caught:
        report([finding()], html=f"{tmp_path}/{name}", json=str(tmp_path / "b.json"))
    assert ("it is wrong" in caught.value.result["text"], (tmp_path / "b.json").exists()) == (True, False)


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ("fit", "sections is 'fit', not a mapping"),
        ({"device": []}, "'device' is not a part of the page. Did you mean devices"),
        ({"title": ["a"]}, "title is a list, not text"),
        ({"fit": {"flavors": []}}, "fit is a mapping, not a list. Give the flavors that flavor_fit_info returned"),
        ({"fit": [bare_metal("a")]}, "fit, entry 1: fits is missing"),
        ({"fit": [fit("a", [["cmp1"]])]}, "hosts is a list, not a list of names"),
        ({"plans": [fit("a")]}, "plans, entry 1: plans is missing. Give the flavors that deploy_plan_info returned"),
        ({"devices": [device("a", "lost")]}, "state is 'lost', not one of free, in_use, burned, exposed"),
        ({"datapath": [{}]}, "datapath is a list, not a mapping"),
        ({"datapath": {"cmp1": {"healthy": True}}}, "datapath, 'cmp1': configured is missing"),
        ({"drift": [{"name": "a", "action": "create"}]}, "drift, entry 1: area is missing"),
    ],
)
def test_a_section_of_another_shape_is_refused_and_nothing_is_written(tmp_path, sections, words):
    with pytest.raises(Failure, match=words):
        report([], sections, **paths(tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_the_tasks_print_write_and_return_before_they_fail_also_in_check_mode(tmp_path):
    name = "{{ 6 * 7 }}{% if %}"
    (tmp_path / "flavors.json").write_text(json.dumps([{"name": name, "vcpus": 1, "ram": 0}]))
    given = {"findings": "{{ checked.findings }}", "report_sections": {"title": "{{ checked.findings[0].subject }}"}}
    tasks = [
        {"rackwright.openstack.flavor_check": {"src": "flavors.json", "fail_on_error": False}, "register": "checked"},
        {"import_tasks": str(ROOT / "playbooks/tasks/report.yml"), "vars": given},
    ]
    answers = "report_html=out/a.html report_json=out/a.json report_junit='' report_limit=''"
    playbook = write_playbook(tmp_path / "play.json", tasks)
    done = ansible_playbook(playbook, "--check", "-e", answers, cwd=tmp_path, ANSIBLE_SHOW_CUSTOM_STATS=1)
    printed, _, artifacts = done.stdout.partition("CUSTOM STATS")
    assert (done.returncode, name in printed, "errors among the findings" in printed) == (2, True, True), done.stdout
    assert ("report_summary" in artifacts, name in artifacts) == (True, True)
    assert sorted(os.listdir(tmp_path / "out")) == ["a.html", "a.json"]
    assert f"<h1>{name}</h1>" in (tmp_path / "out/a.html").read_text()
    assert json.loads((tmp_path / "out/a.json").read_text())["findings"][0]["subject"] == name
