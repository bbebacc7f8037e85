"""The collection as users get it: installed outside the checkout, with its reference."""

import shutil
import subprocess
import tarfile

import pytest

from tests import reference
from tests.environment import ROOT
from tests.support.playbooks import BIN, environment


class Installation:
    """It has an empty ansible.cfg and a working directory of its own, so that nothing leads back to the checkout."""

    def __init__(self, folder, lab):
        self.folder, self.home = folder, folder / "collections/ansible_collections/rackwright/openstack"
        (folder / "ansible.cfg").touch()
        paths = {"ANSIBLE_CONFIG": folder / "ansible.cfg", "ANSIBLE_COLLECTIONS_PATH": folder / "collections"}
        self._variables = environment(lab, **paths)

    def run(self, program, *arguments, status=0):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run([BIN / program, *arguments], env=self._variables, cwd=self.folder, text=True, **streams)
        assert done.returncode == status, done.stdout
        return done.stdout

    def play(self, playbook, site, *more, status=0):
        arguments = [f"rackwright.openstack.{playbook}", "-e", f"site={self.home}/docs/examples/{site}", *more]
        return self.run("ansible-playbook", *arguments, status=status)


def from_a_package(installation):
    installation.run("ansible-galaxy", "collection", "build", ROOT, "--output-path", installation.folder)
    (package,) = installation.folder.glob("*.tar.gz")
    with tarfile.open(package) as archive:
        assert not [name for name in archive.getnames() if name.startswith((".", "tests"))]
    installation.run("ansible-galaxy", "collection", "install", "--offline", package)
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


@pytest.mark.parametrize("install", [from_a_package, pytest.param(from_git, marks=pytest.mark.long)])
def test_an_installation_checks_the_example_site_and_applies_it(install, lab, ironic, tmp_path):
    installation = Installation(tmp_path, lab)
    install(installation)
    assert "0 errors" in installation.play("check", "site")
    ironic.add_node("metal1")
    installation.play("site", "site", "-e", "baremetal_cloud=lab-system")
    assert (len(ironic.flavors()), len(ironic.templates()), len(ironic.node_traits()["metal1"])) == (5, 4, 5)


def test_the_reference_is_up_to_date():
    assert {path.name: path.read_text() for path in reference.FOLDER.iterdir()} == reference.pages(), "Run make docs."
