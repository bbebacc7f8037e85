"""What a release has stored must open in every later one. Add a record here for each new format; change none."""

import json

import pytest

from tests.support import core
from tests.support.jobs import Failure

Flavor = core("flavors.model").Flavor
SIDE = {"name": "web.s", "id": "41", "vcpus": 2, "ram": 2048, "disk": 1, "ephemeral": 0, "swap": 64, "is_public": False}
SIDE |= {"description": "", "extra_specs": {"hw:numa_nodes": "1"}, "access": ["a1"]}
FORMAT_1 = {"format": 1, "compute_url": "https://nova.example/v2.1", "saved_at": "2026-01-01T00:00:00+00:00"}
FORMAT_1 |= {"before": SIDE, "after": SIDE | {"ram": 4096}}
PATH_1 = "nova_example-f99735652025/pending/web_s-4acd3558e5f4.json"


def pending(folder, text, url="https://nova.example/v2.1"):
    (folder / PATH_1).parent.mkdir(parents=True)
    (folder / PATH_1).write_text(text)
    backups = core("flavors.backups").Backups(str(folder), url)
    assert backups.pending_path("web.s") == folder / PATH_1
    return backups.pending()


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
