"""Writes down which hosts each of the scheduler's filters was given and kept, in a file for each server."""

import json
from pathlib import Path

from nova import filters

FOLDER = Path("scheduled")
_filter_all = filters.BaseFilter.filter_all


def _traced(self, hosts, spec):
    kept = list(_filter_all(self, hosts, spec))
    step = {"filter": type(self).__name__, "given": [one.host for one in hosts], "kept": [one.host for one in kept]}
    with open(FOLDER / spec.instance_uuid, "a") as file:
        print(json.dumps(step), file=file)
    return kept


FOLDER.mkdir()
filters.BaseFilter.filter_all = _traced
