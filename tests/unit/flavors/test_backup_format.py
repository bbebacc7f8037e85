"""What a release has stored must open in every later one. Add a record here for each new format; change none."""

import json

import pytest

from tests.support import core
from tests.support.modules import Failure

Flavor = core("flavors.model").Flavor
SIDE = {"name": "web.s", "id": "41", "vcpus": 2, "ram": 2048, "disk": 1, "ephemeral": 0, "swap": 64, "is_public": False}
SIDE |= {"description": "", "extra_specs": {"hw:numa_nodes": "1"}, "access": ["a1"]}
FORMAT_1 = {"format": 1, "compute_url": "https://nova.example/v2.1", "saved_at": "2026-01-01T00:00:00+00:00"}
FORMAT_1 |= {"before": SIDE, "after": SIDE | {"ram": 4096}}
FORMAT_2 = (
    '{"format":2,"state":"open","keep_until":1767226500,"serial":1767225600000,"after":{"name":"web.s","id":"41",'
    '"vcpus":2,"ram":4096,"disk":1,"ephemeral":0,"swap":64,"is_public":false,"description":"",'
    '"extra_specs":{"hw:numa_nodes":"1"},"access":["a1"]},"before":{"ram":2048}}'
)
PATH_1 = "nova_example-f99735652025/pending/web_s-4acd3558e5f4.json"


def pending(folder, text, url="https://nova.example/v2.1"):
    (folder / PATH_1).parent.mkdir(parents=True)
    (folder / PATH_1).write_text(text)
    return core("flavors.apply.backups").Backups(str(folder), [url]).pending().values()


def in_the_cloud(*descriptions):
    names = [f"rackwright-internal-record-{number}" for number in range(len(descriptions))]
    bodies = [{"name": name, "id": name, "description": text} for name, text in zip(names, descriptions, strict=True)]
    return core("flavors.records").records_in(bodies)


@pytest.mark.parametrize("url", ["https://nova.example/v2.1", "https://nova.example/v2.1/another-project"])
def test_format_1_opens_whole(tmp_path, url):
    (backup,) = pending(tmp_path, json.dumps(FORMAT_1), url)
    assert backup.before == Flavor(**SIDE | {"access": ("a1",), "rxtx_factor": 1.0})
    assert backup.after.differs_from(backup.before) == ["ram"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        (json.dumps(FORMAT_1 | {"before": {}}), "damaged"),
        ('{"format": 2}', "format 2"),
    ],
)
def test_a_record_that_cannot_be_trusted_stops_the_run(tmp_path, text, cause):
    with pytest.raises(Failure, match=cause):
        pending(tmp_path, text)


def test_format_2_opens_whole_and_is_what_is_written():
    record = in_the_cloud(FORMAT_2)["web.s"]
    assert record.before == Flavor(**SIDE | {"access": ("a1",), "rxtx_factor": 1.0})
    assert (record.after.differs_from(record.before), record.is_open, record.keep_until) == (["ram"], True, 1767226500)
    assert record.as_description() == FORMAT_2


def test_sides_that_differ_in_every_field_come_back_from_a_description():
    private = Flavor("Größe", "detail", 1, 2, 3, 4, 5, 1.5, False, "é \x7f", {"a b": ""}, ("p1", "p2"))
    public = Flavor("Größe", "7", 2, 3, 4, 5, 6, 1.0, True, "", {}, ())
    for after, before in ((private, public), (public, private), (public, None)):
        text = core("flavors.records").Record(after, before).as_description()
        record = in_the_cloud(text)["Größe"]
        assert (record.after, record.before, text.isascii() and text.isprintable()) == (after, before, True)


def test_a_private_flavor_that_nobody_is_given_comes_back_from_the_record_that_opens_it():
    private, public = (Flavor("a", "7", 1, 2, 3, 4, 5, 1.0, is_public, "", {}, ()) for is_public in (False, True))
    record = in_the_cloud(core("flavors.records").Record(public, private).as_description())["a"]
    assert (record.after, record.before) == (public, private)


def test_of_two_records_the_later_counts_with_the_longer_time():
    later = json.loads(FORMAT_2) | {"serial": 1767225600001, "keep_until": 0, "state": "whole"}
    record = in_the_cloud(json.dumps(later), FORMAT_2)["web.s"]
    assert (record.is_open, record.keep_until, len(record.ids)) == (False, 1767226500, 2)


@pytest.mark.parametrize(
    "text",
    [
        None,
        "[]",
        FORMAT_2[:-9],
        FORMAT_2.replace('"open"', '"opened"'),
        FORMAT_2.replace(',"access":["a1"]', ""),
        FORMAT_2.replace('"is_public":false,', ""),
        FORMAT_2.replace('"extra_specs"', '"specs"'),
        FORMAT_2.replace('"1"', "1"),
        FORMAT_2.replace("2048", "null"),
        FORMAT_2.replace("1767226500", "1e999"),
    ],
)
def test_a_damaged_record_in_the_cloud_is_never_read_as_a_bare_flavor(text):
    with pytest.raises(Failure, match="record-0 is damaged"):
        in_the_cloud(text)
