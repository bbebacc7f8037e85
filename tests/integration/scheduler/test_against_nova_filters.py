"""The verdict on seeded clouds, with the request filters and host filters of each release's Nova as the judge."""

import os
from collections import Counter
from random import Random
from typing import Any, NamedTuple

import pytest

from tests.support import core, scheduling
from tests.support.oracle import JUDGED_RELEASES, ask
from tests.support.sweeps import sweep

CLOUDS, HOSTS, BOOTS = sweep(10, 260, "SCHEDULER_CLOUDS"), 20, 20


class Case(NamedTuple):
    cloud: dict
    boot: dict
    nova: dict
    request: Any
    verdict: Any  # None if Nova's API would refuse the boot
    fleet: Any


@pytest.fixture(scope="module", params=JUDGED_RELEASES)
def judged(request):
    random = Random(f"{os.environ.get('SCHEDULER_SEED', '')}{request.param}")
    clouds = [
        scheduling.cloud(random, HOSTS, BOOTS, has_hardware=number % sweep(5, 13) == 0) for number in range(CLOUDS)
    ]
    answer, cases = ask("nova_scheduler", clouds, request.param), []
    for cloud, answers in zip(clouds, answer["clouds"], strict=True):
        offline = scheduling.Offline(cloud, request.param)
        for boot, nova in zip(cloud["boots"], answers, strict=True):
            judge, asked = offline.request(boot)
            verdict = judge.verdict(asked) if hasattr(asked, "query") else None
            cases.append(Case(cloud, boot, nova, asked, verdict, offline.fleet))
    return answer, cases


def test_the_same_hosts_pass(judged):
    seen = Counter()
    for cloud, boot, nova, _, verdict, fleet in (case for case in judged[1] if case.verdict):
        filtering = verdict.filtering
        # Ours alone: a host's claim after the filters, and a host that is down where ComputeFilter is off.
        claimed = {host for stop in filtering.stops if stop.outcome.key == "claim" for host in stop.hosts}
        down = {one["hypervisor"]["hypervisor_hostname"] for one in cloud["hosts"] if one["service"]["state"] == "down"}
        passed = set(nova["hosts"]) - set(fleet.names(claimed))
        passed -= set() if "ComputeFilter" in cloud["settings"]["enabled_filters"] else down
        doubts = [hosts for text, hosts in filtering.doubts.items() if "capacity" not in text]
        sure, left = set(fleet.names(filtering.left.difference(*doubts))), set(fleet.names(filtering.left))
        if "crashed" in nova:
            assert not left or doubts or verdict.unchecked, (boot, nova)
        else:
            assert sure <= passed <= left, (boot, cloud["settings"], nova, filtering.stops)
        seen.update(sure=len(sure), unsure=len(left - sure), out=HOSTS - len(left), crashed="crashed" in nova)
        seen.update({stop.step for stop in filtering.stops})
    print(dict(seen))
    assert seen["unsure"] < seen["sure"] / 4
    assert min(seen["sure"], seen["out"]) > CLOUDS * BOOTS * HOSTS / 8
    assert len(seen) >= sweep(15, 22)


def test_the_request_filters_make_the_same_query(judged):
    def terms(query):
        lists = {name: value if isinstance(value, list) else [value] for name, value in query.items()}
        return {name: sorted(sorted(one.split(",")) for one in values) for name, values in lists.items()}

    compared = [case for case in judged[1] if case.verdict and "queries" in case.nova]
    for case in compared:
        ours = [query.parameters() for query in (case.request.query, case.request.fallback) if query]
        assert list(map(terms, ours)) == list(map(terms, case.nova["queries"])), (case.boot, case.cloud["settings"])
    assert len(compared) > CLOUDS * BOOTS * 0.7
    assert {len(case.request.query.member_of) for case in compared} >= set(range(sweep(2, 4)))
    assert any(case.request.fallback for case in compared)


def test_every_filter_and_image_property_of_the_release_is_known(judged):
    answer, settings, images = judged[0], core("scheduler.settings"), core("scheduler.images")
    every = settings.settings_from({"enabled_filters": answer["filters"]})
    assert core("scheduler.rules.filters").custom_filters(every) == []
    assert list(settings.Settings().enabled_filters) == answer["defaults"]
    release = next(case.request.context.release for case in judged[1] if case.verdict)
    read = {name: images.BootImage({name: "01"}).value(name, release) for name in images.KNOWN_PROPERTIES}
    scalars = {name: kind for name, kind in answer["properties"].items() if not kind.startswith("List")}
    expected = {"FlexibleBooleanField": "True", "IntegerField": "1"}
    read |= {name: images.BootImage({name: "yes"}).value(name, release) for name in read if read[name] is None}
    assert {name: one for name, one in read.items() if one} == {
        name: expected.get(kind, "01") for name, kind in scalars.items()
    }
