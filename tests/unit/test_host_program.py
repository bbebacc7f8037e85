"""host_program, and the programs that it packs."""

import subprocess
import sys
import zipfile

import pytest

from tests.support import plugin
from tests.support.modules import call_module, failure_of

packer = plugin("plugin_utils._program")


@pytest.mark.parametrize("name", packer.PROGRAMS)
def test_a_program_is_installed_once_and_runs_by_itself(name, tmp_path):
    dest = tmp_path / "sbin" / name
    options = {"dest": str(dest), "python": sys._base_executable, "files": {"program": [(name, packer.build(name))]}}
    predicted = call_module("host_program", name=name, check_mode=True, **options)
    assert not dest.parent.exists()
    assert call_module("host_program", name=name, **options) == predicted
    options["files"] = {"program": [(name, packer.build(name))]}
    assert call_module("host_program", name=name, **options)["changed"] is False
    assert subprocess.run([dest, "--help"], capture_output=True, text=True, check=True).stdout.startswith("usage:")
    unwanted = ("flavors", "cloud", "api.py", "site_file", "host_file.py")
    assert not [member for member in zipfile.ZipFile(dest).namelist() if any(word in member for word in unwanted)]
    assert dest.stat().st_size < 300_000
    dest.chmod(0o777)
    assert call_module("host_program", name=name, **options)["changes"] == [{"name": str(dest), "action": "update"}]


def test_what_cannot_be_installed(tmp_path):
    options = {"name": "metadata-reconciler", "files": {"program": [("", b"")]}}
    assert "cannot be written" in failure_of("host_program", dest=str(tmp_path), **options)[0]
    assert "#! line" in failure_of("host_program", dest=str(tmp_path / "a"), python="env python3", **options)[0]
