"""Passing faults, logins and senseless answers, made by a proxy before real services."""

import copy
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from tests.support import core
from tests.support.modules import Failure, call_module
from tests.support.proxy import DROP, Proxy

CloudError = core("errors").CloudError
THEN = "Sun, 06 Nov 1994 08:49:37 GMT"
FLAVOR = {"flavor": {"name": "a", "id": "a", "vcpus": 1, "ram": 64, "disk": 1}}


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses, which are noted and not taken."""
    noted = []
    monkeypatch.setattr(core("retries"), "time", SimpleNamespace(sleep=noted.append))
    return noted


def busy(seconds, status=429, **headers):
    return status, None, {"Retry-After": str(seconds), **headers}


def answering(faults, is_meant=lambda request: True):
    """Each fault is used once, and then the real service answers."""
    return lambda request: faults.pop(0) if faults and is_meant(request) else request.forward_whole()


@pytest.fixture
def compute(lab, nova):
    faults = []
    with Proxy(lab.url("nova"), answering(faults)) as proxy:
        yield (
            core("cloud")
            .Cloud(core("options").Connection(nova.through(proxy, "compute")))
            .service("compute", "Nova", 2),
            faults,
        )


@contextmanager
def keystone_with(lab, api, faults, is_meant=lambda request: request.method == "POST"):
    with Proxy(lab.url("keystone"), answering(faults, is_meant)) as proxy:
        cloud = copy.deepcopy(api.clouds["lab"])
        cloud["auth"]["auth_url"] = proxy.url
        yield cloud


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        ([busy(7)], [7]),
        ([busy(20)] * 3, [20] * 3),
        ([busy("Sun, 06 Nov 1994 08:49:49 GMT", Date=THEN)], [12]),
        ([busy(THEN), busy("soon")], [0.5, 2]),
        ([busy(-1), busy("nan")], [0.5, 2]),
        ([(429, None)], [0.5]),
    ],
)
def test_a_create_waits_as_long_as_a_429_asks(nova, compute, waits, faults, expected):
    compute[1].extend(faults)
    assert not compute[0].send("create", "POST", "flavors", body=FLAVOR).follows_doubt
    assert (waits, list(nova.flavors())) == (expected, ["a"])


@pytest.mark.parametrize(
    ("faults", "expected", "words"),
    [
        ([busy(3600, 503)], [], "wait 3600 seconds .* at most 60"),
        ([busy(40)] * 2, [40], "wait 40 more seconds"),
        ([busy(1)] * 10, [1] * 9, "answered 429"),
    ],
)
def test_waiting_has_a_limit(compute, waits, faults, expected, words):
    compute[1].extend(faults)
    with pytest.raises(CloudError, match=words):
        compute[0].call("list", "GET", "flavors")
    assert waits == expected


@pytest.mark.parametrize("fault", [busy(1, 503), DROP, (200, None)])
def test_a_create_that_may_have_acted_is_not_repeated(nova, compute, fault):
    compute[1].append(fault)
    with pytest.raises(CloudError) as caught:
        compute[0].call("create", "POST", "flavors", body=FLAVOR)
    assert (caught.value.was_refused, nova.flavors()) == (False, {})


def test_doubt_outlasts_later_attempts(nova, compute):
    service, faults = compute
    faults.extend([(504, None), busy(1)])
    assert service.send("delete", "DELETE", "flavors", nova.add_flavor("a"), repeatable=True).follows_doubt
    faults.extend([DROP, busy(1)])
    with pytest.raises(CloudError) as caught:
        service.call("delete", "DELETE", "flavors", "gone", repeatable=True)
    assert (caught.value.status, caught.value.follows_doubt, caught.value.was_refused) == (404, True, False)
    faults.append(DROP)
    assert not service.send("list", "GET", "flavors").follows_doubt


def test_the_clock_is_the_services(compute, monkeypatch):
    service, faults = compute
    assert service.now() is None
    monkeypatch.setattr(core("cloud"), "time", SimpleNamespace(monotonic=iter([100, 130]).__next__))
    faults.extend([(200, {"flavors": []}, {"Date": date}) for date in (THEN, "no date")])
    for _ in range(2):
        service.call("list", "GET", "flavors")
    assert service.now() == datetime(1994, 11, 6, 8, 50, 7, tzinfo=UTC)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ((502, None), "Keystone answered 502"),
        (busy(2), "Keystone answered 429"),
        (DROP, "no answer from Keystone"),
        ((200, None), "is empty"),
        ((200, {"token": {}}), "holds no token"),
        ((200, 7), "holds no token"),
    ],
)
def test_a_login_is_repeated_and_the_credentials_are_not_blamed(lab, nova, fault, words):
    with keystone_with(lab, nova, [fault] * 2, lambda request: True) as cloud:
        cloud["auth_type"] = "v3password"  # which asks for no versions, and so keeps to the proxy
        assert core("cloud").Cloud(core("options").Connection(cloud)).is_admin
    with keystone_with(lab, nova, [fault] * 30, lambda request: True) as cloud, pytest.raises(Failure) as caught:
        call_module("flavors_info", cloud=cloud)
    assert words in str(caught.value)
    assert "clouds.yaml" not in str(caught.value)


def test_a_wrong_password_is_tried_once(nova, waits):
    cloud = copy.deepcopy(nova.clouds["lab"])
    cloud["auth"]["password"] = "wrong"
    with pytest.raises(Failure, match="Check cloud and auth"):
        call_module("flavors_info", cloud=cloud)
    assert waits == []


def test_a_login_in_mid_run_is_repeated_and_its_failure_is_no_doubt_and_no_404(lab, nova):
    logins, faults = [], []
    with keystone_with(lab, nova, logins) as cloud, Proxy(lab.url("nova"), answering(faults)) as proxy:
        cloud |= {"auth_type": "v3password", "compute_endpoint_override": proxy.url}
        service = core("cloud").Cloud(core("options").Connection(cloud)).service("compute", "Nova", 2)
        for failing in ([(502, None)] * 3, [(404, None)]):
            logins[:], faults[:] = failing, [(401, None)]
            with pytest.raises(CloudError, match="Could not log in") as caught, core("cloud").tolerating(404):
                service.call("create", "POST", "flavors", body=FLAVOR)
            assert (caught.value.was_refused, logins) == (True, [])
        logins[:], faults[:] = [(502, None), DROP], [(401, None)]
        assert not service.send("create", "POST", "flavors", body=FLAVOR).follows_doubt
    assert list(nova.flavors()) == ["a"]


@pytest.mark.parametrize("fault", [(502, None), busy(3), DROP, (200, None), (200, 7)])
def test_a_fault_is_not_taken_for_a_service_without_versions(lab, nova, fault):
    def newest(count):
        with Proxy(lab.url("nova"), answering([fault] * count)) as proxy:
            return (
                core("cloud")
                .Cloud(core("options").Connection(nova.through(proxy, "compute")))
                .service("compute", "Nova", 2)
                .newest
            )

    assert newest(2) > (2, 90)
    with pytest.raises(CloudError, match="Could not find Nova") as caught:
        newest(50)
    assert "region_name" not in str(caught.value)
