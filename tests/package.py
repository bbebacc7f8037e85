"""python -m tests.package build | check: make the package, or hold one to galaxy-importer and validate-modules."""

import fnmatch
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from tests.environment import ROOT, SetupError, ensure, run

COLLECTION = "ansible_collections/rackwright/openstack"
# The importer only asks that the field is filled. The package that has this is deleted as soon as it is checked.
NO_REPOSITORY = "none, for this package was built only to be checked"
_SCP = re.compile(r"(?:[^/]*@)?([\w.-]{2,}):(?![/~:])(.+)")
_THIS_MACHINE = re.compile(r"(.+\.)?localhost|127\.[\d.]+|::1|0\.0\.0\.0")
_FOUND_IGNORE_FILE = "WARNING: Ignore files skip ansible-test sanity tests"


def public_url(remote):
    """Without its login, query and fragment. None for what is a folder, or may still hold a part of a secret."""
    if scp := _SCP.fullmatch(remote):
        remote = "ssh://{}/{}".format(*scp.groups())
    try:
        parts = urlsplit(remote)
    except ValueError:
        return None
    is_public = parts.scheme in ("http", "https", "ssh", "git") and not _THIS_MACHINE.fullmatch(parts.hostname or "::1")
    # An @ after the host means that a password has a character which ends the host, such as a slash.
    if not is_public or "@" in parts.path + parts.query + parts.fragment:
        return None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def repository_of(source):
    """The variable REPOSITORY, or else the remote origin, or else the only remote."""
    if stated := os.environ.get("REPOSITORY"):
        return public_url(stated.strip())
    if not (source / ".git").exists():  # Git would answer for a repository further up
        return None
    # Not `git remote get-url`, which would put in the user's own mirrors.
    asked = ["git", "-C", source, "config", "--local", "--get-regexp", r"^remote\..*\.url$"]
    lines = subprocess.run(asked, capture_output=True, text=True).stdout.splitlines()
    remotes = dict(line.partition(" ")[::2] for line in reversed(lines))  # a remote is fetched from its first URL
    return public_url(remotes.popitem()[1] if len(remotes) == 1 else remotes.get("remote.origin.url", ""))


def build(source, repository, folder):
    """From a copy, because ansible-galaxy takes the repository only from galaxy.yml."""
    galaxy = yaml.safe_load((source / "galaxy.yml").read_text())
    patterns = [".git", "*__pycache__", *galaxy["build_ignore"]]

    def left_out(parent, names):
        paths = {name: str(Path(parent, name).relative_to(source)) for name in names}
        return [name for name in names if any(fnmatch.fnmatch(paths[name], pattern) for pattern in patterns)]

    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(source, Path(scratch, "source"), symlinks=True, ignore=left_out)
        (copy / "galaxy.yml").write_text(yaml.safe_dump({**galaxy, "repository": repository}))
        command = [ensure("package").parent / "ansible-galaxy", "collection", "build", "--force", copy]
        run(*command, "--output-path", folder, **_apart(Path(scratch)))
    return folder / "{namespace}-{name}-{version}.tar.gz".format(**galaxy)


def importer_faults(package, scratch, **settings):
    """Its warnings too: it logs a plugin whose documentation it cannot read, and still succeeds."""
    # make lint runs ansible-lint itself, with the same profile and more rules.
    settings = {"run_ansible_lint": "false", "ansible_local_tmp": str(scratch / "tmp"), **settings}
    options = _apart(scratch, **{f"GALAXY_IMPORTER_{name.upper()}": value for name, value in settings.items()})
    command = [ensure("package"), "-m", "galaxy_importer.main", package]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    logged = [line for line in done.stdout.splitlines() if line.startswith(("WARNING", "ERROR"))]
    faults = [line for line in logged if not line.startswith(_FOUND_IGNORE_FILE)]
    return [done.stdout + done.stderr] if done.returncode else faults


def module_faults(package, scratch, python=None):
    """What validate-modules finds, held against the package's ignore file as ansible-test would."""
    python, home = python or ensure("package"), scratch / COLLECTION
    with tarfile.open(package) as archive:
        archive.extractall(home, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    asked = "import ansible.release as core, ansible_test as test; print(core.__version__, *test.__path__)"
    core, tools = run(python, "-c", asked).strip().split(" ", 1)
    version = json.loads((home / "MANIFEST.json").read_text())["collection_info"]["version"]
    # Not through `ansible-test sanity`, which downloads its own tools.
    command = [python, Path(tools, "_util/controller/sanity/validate-modules/validate.py"), "--format=json"]
    command += ["--arg-spec", "--collection", COLLECTION, "--collection-version", version]
    found = []
    for kind, folder in (("module", "modules"), ("lookup", "lookup")):  # it has no rules for filters
        paths = sorted(path.relative_to(home) for path in home.glob(f"plugins/{folder}/*.py"))
        options = {**_apart(scratch, ANSIBLE_COLLECTIONS_PATH=str(scratch)), "cwd": home}
        done = subprocess.run([*command, "--plugin-type", kind, *paths], capture_output=True, text=True, **options)
        if done.stderr or done.returncode not in (0, 3):
            raise SetupError(f"validate-modules could not run:\n{done.stderr}")
        for path, report in json.loads(done.stdout).items():
            found += [(f"{path} validate-modules:{error['code']}", error["msg"]) for error in report["errors"]]
    ignore_file = "tests/sanity/ignore-{}.{}.txt".format(*core.split("."))
    if not (home / ignore_file).exists():
        return [f"{ignore_file} is missing. Make it a link to the newest one."]
    lines = (line.partition(" #")[0].strip() for line in (home / ignore_file).read_text().splitlines())
    ignored = {line for line in lines if " validate-modules:" in line}
    needless = sorted(ignored - {entry for entry, _ in found})
    return [
        *(f"{entry}: {message}" for entry, message in found if entry not in ignored),
        *(f"{entry}: is no longer found. Remove it from {ignore_file}." for entry in needless),
    ]


def check(source):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        package = build(source, repository_of(source) or NO_REPOSITORY, scratch)
        return [*module_faults(package, scratch), *importer_faults(package, scratch)]


def _apart(scratch, **more):
    """How to run a tool, so that neither the checkout's settings nor the user's count."""
    (scratch / "ansible.cfg").touch()
    own = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "GALAXY_IMPORTER_"))}
    own |= {"ANSIBLE_CONFIG": str(scratch / "ansible.cfg"), "ANSIBLE_HOME": str(scratch / "home")}
    own |= {"GALAXY_IMPORTER_CONFIG": own["ANSIBLE_CONFIG"]}
    own["PATH"] = f"{ensure('package').parent}{os.pathsep}{own['PATH']}"
    return {"env": own | more, "cwd": scratch, "stdin": subprocess.DEVNULL}


def main(action, source=ROOT):
    if action == "check":
        if faults := check(source):
            raise SetupError("\n".join(faults))
        print("The package passes galaxy-importer and validate-modules.")
    elif repository := repository_of(source):
        print(f"Built {build(source, repository, source).name}, with the repository {repository}")
    else:
        origin = "REPOSITORY is" if os.environ.get("REPOSITORY") else "This checkout has no Git remote, or one that is"
        raise SetupError(
            f"{origin} not the URL of a server, and Galaxy needs the collection's repository. "
            "Run make build REPOSITORY=URL."
        )


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except SetupError as error:
        sys.exit(str(error))
