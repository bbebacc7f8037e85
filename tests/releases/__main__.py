"""python -m tests.releases: write down what this release offers, for the test that later ones still do."""

import json

import yaml

from tests.environment import ROOT

from . import FOLDER, offered

version = yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]
(FOLDER / f"{version}.json").write_text(json.dumps(sorted(offered()), indent=0) + "\n")
