"""docs/tutorial.md, as a reader follows it: each `sh` block is run, each `diff` made, and each `text` compared."""

import re
import subprocess
import textwrap

import pytest

from tests.environment import ROOT
from tests.support.playbooks import CONTROLLER, environment

BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / "docs/tutorial.md").read_text(), re.MULTILINE | re.DOTALL)
VARYING = {
    r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b": "UUID",
    r"\b[0-9a-f]{10}  \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC": "BACKUP TIME",
}
READERS_HOME = "/home/ann"


class Terminal:
    """One bash for each block. The next one gets its variables and its folder."""

    def __init__(self, folder, home):
        self.folder, self.home = folder, home
        git = {f"GIT_{who}_{what}": "ann" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        inherited = {name: value for name, value in environment().items() if not name.startswith(("GIT_", "XDG_"))}
        self.variables = inherited | git | {"HOME": str(home), "TMPDIR": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
        del self.variables["ANSIBLE_CONFIG"]  # the page has to set it

    def run(self, commands):
        """Whether they failed, and all that they printed."""
        saved = self.home / "variables"
        done = subprocess.run(
            ["bash", "-ec", f"trap 'env -0 > \"{saved}\"' EXIT\n{commands}"],
            env=self.variables,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        self.variables = dict(entry.split("=", 1) for entry in saved.read_text().split("\0") if entry)
        self.folder = self.home / self.variables["PWD"]
        return done.returncode != 0, done.stdout.replace(str(self.home), READERS_HOME)

    def edit(self, diff):
        header, *lines = diff.splitlines(keepends=True)
        path = self.folder / header.removeprefix("--- ").strip()
        before, after = ("".join(line[1:] for line in lines if line[0] in (" ", sign)) for sign in "-+")
        assert path.read_text().count(before) == 1, diff
        path.write_text(path.read_text().replace(before, after))


def shows(shown, printed):
    """`...` stands for any lines. Ansible indents a message as a whole, so each excerpt may be indented."""
    for pattern, word in VARYING.items():
        shown, printed = re.sub(pattern, word, shown), re.sub(pattern, word, printed)
    expression = ""
    for number, excerpt in enumerate(shown.split("...\n")):
        expression += r"(?:.*\n)*?" if number else ""
        if excerpt:
            first, *others = map(re.escape, excerpt.splitlines())
            expression += rf"(?P<indent{number}> *){first}\n"
            expression += "".join(rf"(?P=indent{number}){line}\n" if line else r"\n" for line in others)
    return re.fullmatch(expression, printed.rstrip("\n") + "\n") is not None


@pytest.mark.parametrize(
    ("shown", "is_shown"),
    [
        ("...\nb\n  c\n...\nend\n", True),
        ("...\nb\nc\n...\n", False),
        ("...\nb\n  x\n...\n", False),
        ("...\nend\n...\nb\n...\n", False),
        ("b\n  c\n...\n", False),
        ("...\nb\n  c\n", False),
    ],
)
def test_only_what_was_printed_counts_as_shown(shown, is_shown):
    assert shows(shown, "a\n" + textwrap.indent("b\n  c\n", "    ") + "d\nend\n") is is_shown


def checkout_with(lab, folder):
    """The tests' own lab stands where `make lab` would leave one."""
    links = {".venv": CONTROLLER.parent, ".lab/venv": lab.python.parent.parent, ".lab/clouds.yaml": lab.clouds_file}
    (folder / ".lab").mkdir(parents=True)
    for name, target in (links | {name: ROOT / name for name in ("ansible.cfg", "tests")}).items():
        (folder / name).symlink_to(target)
    (folder / "Makefile").write_text("lab: ;\n")
    return folder


@pytest.mark.playbook
def test_the_tutorial(lab, ironic, tmp_path):
    terminal = Terminal(checkout_with(lab, tmp_path / "checkout"), tmp_path)
    blocks = list(BLOCKS)
    while blocks:
        kind, text = blocks.pop(0)
        if kind == "diff":
            terminal.edit(text)
            continue
        assert kind == "sh", text
        shown = blocks.pop(0)[1] if blocks and blocks[0][0] == "text" else "...\n"
        has_failed, printed = terminal.run(text)
        assert shows(shown, printed), f"{text}\n{printed}"
        assert has_failed == ("ERROR" in shown), f"{text}\n{printed}"

    specs = {name: flavor["extra_specs"] for name, flavor in ironic.flavors().items()}
    assert specs == {"m1.small": {}, "m1.old": {}, "m1.numa": {"hw:numa_nodes": "1"}, "web.small": {}}
    assert ironic.flavors()["m1.old"]["id"] == "2"
    assert "m1.old" in (terminal.folder / "plan.html").read_text()
    assert terminal.run("git status --short") == (False, "?? plan.html\n")
