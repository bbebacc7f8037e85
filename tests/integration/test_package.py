"""The collection as users get it: installed outside the checkout, with its reference."""

import json
import shutil
import subprocess
import tarfile

import pytest
import yaml

from tests import changelog, package, reference
from tests.environment import ROOT, SetupError
from tests.support.playbooks import BIN, CONTROLLER, environment


class Installation:
    """It has an empty ansible.cfg and a working directory of its own, so that nothing leads back to the checkout."""

    def __init__(self, folder, lab):
        self.folder, self.home = folder, folder / "collections/ansible_collections/rackwright/openstack"
        (folder / "ansible.cfg").touch()
        paths = {"ANSIBLE_CONFIG": folder / "ansible.cfg", "ANSIBLE_COLLECTIONS_PATH": folder / "collections"}
        self._variables = environment(lab, **paths)

    def run(self, program, *arguments, status=0):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run([program, *arguments], env=self._variables, cwd=self.folder, text=True, **streams)
        assert done.returncode == status, done.stdout
        return done.stdout

    def play(self, playbook, site, *more, status=0):
        arguments = [f"rackwright.openstack.{playbook}", "-e", f"site={self.home}/docs/examples/{site}", *more]
        return self.run("ansible-playbook", *arguments, status=status)


def from_a_package(installation):
    installation.run("ansible-galaxy", "collection", "build", ROOT, "--output-path", installation.folder)
    (built,) = installation.folder.glob("*.tar.gz")
    with tarfile.open(built) as archive:
        unusual = {"/".join(name.split("/")[:2]) for name in archive.getnames() if name.startswith((".", "tests/"))}
    assert unusual == {"tests/config.yml", "tests/sanity"}
    installation.run("ansible-galaxy", "collection", "install", "--offline", built)
    if CONTROLLER == BIN:
        installation.run("antsibull-docs", "lint-collection-docs", "--plugin-docs", installation.home)
    assert "Did you mean hw:cpu_policy?" in installation.play("check", "flawed", status=2)


def from_git(installation):
    """A repository of the working tree, so that what is not committed yet is tested too."""
    repository = installation.folder / "repository"
    unwanted = shutil.ignore_patterns(".git", ".venv", ".lab", ".cache", ".ansible", "__pycache__")
    shutil.copytree(ROOT, repository, symlinks=True, ignore=unwanted)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init", "-q"], ["add", "--all"], ["commit", "-qm", "All"]):
        subprocess.run([*git, *words], check=True)
    installation.run("ansible-galaxy", "collection", "install", "--offline", f"git+file://{repository}")
    shutil.rmtree(repository)


@pytest.mark.long
@pytest.mark.parametrize("install", [pytest.param(from_a_package, marks=pytest.mark.controller), from_git])
def test_an_installation_checks_the_example_site_and_applies_it(install, lab, ironic, tmp_path):
    installation = Installation(tmp_path, lab)
    install(installation)
    assert "0 errors" in installation.play("check", "site")
    ironic.add_node("metal1")
    installation.play("site", "site", "-e", "baremetal_cloud=lab-system")
    assert (len(ironic.flavors()), len(ironic.templates()), len(ironic.node_traits()["metal1"])) == (5, 4, 5)


def test_the_reference_is_up_to_date():
    assert {path.name: path.read_text() for path in reference.FOLDER.iterdir()} == reference.pages(), "Run make docs."


def test_the_changelog_is_up_to_date():
    assert changelog.PAGE.read_text() == changelog.page(), "Run make docs."
    newest = next(iter(yaml.safe_load(changelog.SOURCE.read_text())["releases"]))
    assert newest == yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]


def leaves(values):
    for name, value in values.items():
        yield from leaves(value["contains"]) if "contains" in value else [(name, value)]


@pytest.mark.parametrize(("kind", "folder"), [("module", "modules"), ("filter", "filter"), ("lookup", "lookup")])
def test_every_plugin_has_a_licence_a_related_plugin_and_samples_of_the_right_type(kind, folder):
    types = {"str": str, "int": int, "float": float, "bool": bool, "list": list, "dict": dict, "raw": object}
    lacking = []
    for name, plugin in reference.documented(kind).items():
        source = (ROOT / f"plugins/{folder}/{name}.py").read_text()
        has = {"licence": source.startswith("# SPDX-License-Identifier: Apache-2.0\n")}
        has["seealso"] = plugin["doc"].get("seealso")
        for key, value in leaves(plugin["return"]):
            has[f"sample of {key}"] = "sample" in value and isinstance(value["sample"], types[value["type"]] | None)
        lacking += [f"{name}: {thing}" for thing, is_there in has.items() if not is_there]
    assert lacking == []


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("https://git.example.org/a/b.git", "https://git.example.org/a/b.git"),
        ("https://me:hunter2@git.example.org:8443/a/b", "https://git.example.org:8443/a/b"),
        ("https://me@corp:hunter2@git.example.org/a/b?token=hunter2#hunter2", "https://git.example.org/a/b"),
        ("git@git.example.org:a/b.git", "ssh://git.example.org/a/b.git"),
        ("ssh://me@git.example.org:29418/a/b", "ssh://git.example.org:29418/a/b"),
        *((f"https://me:hunter{sign}2@git.example.org/a", None) for sign in "/?#["),
        *((path, None) for path in ("", "/srv/b", "../b", "b", "./a:b", "file:///srv/b", "file://host/b", r"C:\b")),
        *((path, None) for path in ("me@desk:/home/me/b", "desk:~/b", "ssh://localhost/srv/b", "http://127.0.0.1/b")),
        ("ext::ssh -i key git.example.org", None),
    ],
)
def test_a_remote_gives_neither_a_login_nor_a_folder(remote, url):
    assert package.public_url(remote) == url


@pytest.fixture
def small(tmp_path, monkeypatch):
    """A checkout with one module and one lookup, and no remote."""
    monkeypatch.delenv("REPOSITORY", raising=False)
    source, plugins = tmp_path / "small", ("plugins/modules/host_program.py", "plugins/lookup/playbook_options.py")
    for folder in ("plugins/module_utils", "plugins/doc_fragments", "tests/sanity"):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("galaxy.yml", "README.md", "CHANGELOG.md", "meta/runtime.yml", *plugins):
        (source / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    lines = [f"{name} validate-modules:missing-gplv3-license # why\n" for name in plugins]
    (source / "tests/sanity/ignore-2.16.txt").write_text("".join(lines))
    subprocess.run(["git", "init", "-q", source], check=True)
    return source


def test_a_build_takes_the_repository_from_the_remote_or_the_variable_and_makes_none_up(small, monkeypatch, capsys):
    def remote(name, url):
        subprocess.run(["git", "-C", small, "config", f"remote.{name}.url", url], check=True)

    def refused():
        with pytest.raises(SetupError, match="make build REPOSITORY=URL") as caught:
            package.main("build", small)
        return "hunter2" not in str(caught.value) and not list(small.glob("*.tar.gz"))

    assert refused()
    remote("fork", "git@git.example.org:me/b")
    assert package.repository_of(small) == "ssh://git.example.org/me/b"
    remote("origin", "/home/hunter2/b")
    assert refused()
    remote("origin", "https://me:hunter2@git.example.org/a/b")
    with monkeypatch.context() as stated:
        stated.setenv("REPOSITORY", "https://example.org/c")
        assert package.repository_of(small) == "https://example.org/c"
        stated.setenv("REPOSITORY", "hunter2")
        assert refused()
    package.main("build", small)
    with tarfile.open(next(small.glob("*.tar.gz"))) as archive:
        manifest = json.load(archive.extractfile("MANIFEST.json"))
        assert not [name for name in archive.getnames() if name.startswith(".")]
    assert manifest["collection_info"]["repository"] == "https://git.example.org/a/b"
    assert "hunter2" not in capsys.readouterr().out + str(manifest)


def spoil(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.long
def test_the_check_of_a_package_finds_each_kind_of_fault_and_leaves_no_package(small):
    spoil(small / "plugins/modules/host_program.py", "  dest:\n", "  path:\n")
    spoil(small / "plugins/modules/host_program.py", "Apache-2.0", "GNU General Public License v3.0")
    spoil(small / "plugins/lookup/playbook_options.py", "seealso:", "see_also:")
    shutil.copytree(ROOT / "plugins/plugin_utils", small / "plugins/plugin_utils")
    (small / "plugins/filter").mkdir()
    spoil(shutil.copy(ROOT / "plugins/filter/readable.py", small / "plugins/filter/readable.py"), "seealso:", "[")
    faults = "\n".join(package.check(small))
    wanted = ("undocumented-parameter", "missing-gplv3-license: is no longer found", "see_also", "running ansible-doc")
    assert [words for words in wanted if words not in faults] == [], faults

    spoil(small / "galaxy.yml", "Apache-2.0", "Apache 2")
    assert "valid SPDX license" in package.check(small)[-1]
    assert not list(small.glob("*.tar.gz"))
