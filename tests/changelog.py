"""python -m tests.changelog: write CHANGELOG.md. antsibull-changelog's own Markdown escapes every full stop."""

import textwrap

import yaml

from tests.environment import ROOT

PAGE = ROOT / "CHANGELOG.md"
SOURCE = ROOT / "changelogs/changelog.yaml"


def page():
    sections = yaml.safe_load(SOURCE.with_name("config.yaml").read_text())["sections"]
    blocks = ["<!-- Written by make docs. Edit changelogs/changelog.yaml instead. -->", "# Changelog"]
    for version, release in yaml.safe_load(SOURCE.read_text())["releases"].items():
        changes = release["changes"]
        blocks += [f"## {version}", _wrapped(changes["release_summary"])]
        for name, title in sections:
            if name in changes:
                blocks += [f"{title}:", "\n".join(_wrapped(entry, "- ") for entry in changes[name])]
    return "\n\n".join(blocks) + "\n"


def _wrapped(text, bullet=""):
    indents = {"initial_indent": bullet, "subsequent_indent": " " * len(bullet)}
    return textwrap.fill(text.replace("``", "`"), 120, break_on_hyphens=False, **indents)


if __name__ == "__main__":
    PAGE.write_text(page())
