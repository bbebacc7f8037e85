"""What a release offered, every later one offers too."""

import json
import re

import pytest
import yaml

from tests import releases
from tests.environment import PINS, ROOT


@pytest.mark.parametrize("path", sorted(releases.FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_nothing_is_withdrawn_and_nothing_more_is_required(path):
    released, offered = set(json.loads(path.read_text())), set(releases.offered())
    withdrawn = (line for line in released - offered if re.sub(r"( takes \w+ as )dict", r"\1raw", line) not in offered)
    assert sorted(withdrawn) == []  # raw takes all that dict did
    demands = (line for line in offered - released if " requires " in line)
    assert [line for line in demands if line.partition(" requires ")[0] in released] == []


def test_the_oldest_ansible_core_that_is_tested_is_the_one_that_the_collection_asks_for():
    (pinned,) = re.findall(r"^ansible-core==(\d+\.\d+)", (PINS / "oldest.txt").read_text(), re.MULTILINE)
    assert yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["requires_ansible"] == f">={pinned}.0"
