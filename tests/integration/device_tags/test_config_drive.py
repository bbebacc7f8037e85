"""Real images, made and read by the tools themselves."""

import json
import os
import subprocess

import pytest

from tests.environment import system
from tests.support import core
from tests.support.modules import call_module, codes, failure_of

UUID = "7c1e52aa-90b3-4d6f-8a21-5f0c3b9e7d14"
LATEST = "openstack/latest/meta_data.json"
DEVICES = [{"type": "disk", "bus": "scsi", "serial": "one", "tags": ['dé "b"\n'], "later": 1.5}]
OTHER_KEYS = {"uuid": "its own", "admin_pass": "s3cret", "meta": {"é": "1.10"}}
CONTENT = {
    LATEST: json.dumps({**OTHER_KEYS, "devices": []}).encode(),
    "openstack/2018-08-27/meta_data.json": json.dumps({**OTHER_KEYS, "devices": [], "only": "here"}).encode(),
    "openstack/2012-08-10/meta_data.json": json.dumps(OTHER_KEYS, indent=3).encode(),
    "openstack/latest/user_data": b"#cloud-config\npassword: s3cret\n",
    "openstack/content/0000": bytes(range(256)) * 40,
    "ec2/latest/A long Name.with.dots": b"",
}
both_formats = pytest.mark.parametrize("kind", ["iso9660", "vfat"])


@pytest.fixture(autouse=True, scope="module")
def _tools():
    system.require(*system.DRIVE_IMAGES)


def tool(*argv):
    return core("commands").output_of(list(map(str, argv)), "run a tool")


def make(folder, kind, content=CONTENT, label="config-2", iso_options=("-J", "-r")):
    tree, image = folder / "tree", folder / "drive.img"
    for name, data in content.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(data)
    if kind == "iso9660":
        tool("xorriso", "-as", "mkisofs", "-quiet", "-l", *iso_options, "-V", label, "-o", image, tree)
    else:
        tool("mkfs.vfat", "-C", "-n", label, image, 2048)
        tool("mcopy", "-s", "-i", image, *tree.iterdir(), "::")
    return image


def files_of(image, kind, *reading):
    folder = image.parent / f"out{len(os.listdir(image.parent))}"
    folder.mkdir()
    if kind == "iso9660":
        tool("xorriso", *reading, "-osirrox", "on:auto_chmod_on", "-indev", image, "-extract", "/", folder)
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    else:
        with image.open("rb") as file:
            subprocess.run(["mcopy", "-s", "-i", "/dev/stdin", "::*", folder], stdin=file, check=True)
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def converge(image, **options):
    def state():
        return image.exists() and (image.stat().st_ino, image.stat().st_mtime_ns)

    options = {"path": str(image), "devices": DEVICES, **options}
    before = state()
    predicted = call_module("config_drive", check_mode=True, **options)
    assert state() == before
    result, after = call_module("config_drive", **options), state()
    assert (predicted, result["changed"]) == (result, True)
    assert (call_module("config_drive", **options)["changed"], state()) == (False, after)
    return result


@both_formats
def test_a_new_drive(tmp_path, kind):
    image = tmp_path / "-odd @@1 *'name"
    assert converge(image, format=kind, uuid=UUID.upper())["format"] == kind
    assert image.stat().st_mode & 0o777 == 0o644
    assert {name: json.loads(data) for name, data in files_of(image, kind).items()} == {
        LATEST: {"uuid": UUID, "devices": DEVICES}
    }
    assert tool("blkid", "-p", "-o", "value", "-s", "LABEL", "-s", "TYPE", image).split() == ["config-2", kind]


def test_the_list_that_nova_has_written_is_not_emptied_unasked(tmp_path):
    image = make(tmp_path, "iso9660", {LATEST: json.dumps({"launch_index": 0, "devices": DEVICES}).encode()})
    before = image.read_bytes()
    _, result = failure_of("config_drive", path=str(image), devices=[])
    assert (codes(result["findings"]), image.read_bytes()) == (["emptied-drive"], before)
    assert call_module("config_drive", path=str(image), devices=[], ignore=["emptied-drive"])["changed"]


@both_formats
def test_an_update_keeps_all_else_and_shows_no_secret(tmp_path, kind):
    image, link = make(tmp_path, kind), tmp_path / "link"
    link.symlink_to(image)
    owner = (os.geteuid() or 107, os.getegid() or 108)
    os.chown(image, *owner)
    image.chmod(0o640)
    result = converge(link, uuid=UUID)
    assert "s3cret" not in str(result)
    assert [(one["before"]["devices"], one["after"]["devices"]) for one in result["diff"]] == [([], DEVICES)] * 2
    assert (image.stat().st_uid, image.stat().st_gid, image.stat().st_mode & 0o777) == (*owner, 0o640)
    assert link.is_symlink()
    assert tool("blkid", "-p", "-o", "value", "-s", "LABEL", image).strip() == "config-2"
    found, expected = files_of(image, kind), dict(CONTENT)
    if kind == "iso9660":
        assert files_of(image, kind, "-read_fs", "norock") == found  # as Windows reads it
    for name in (LATEST, "openstack/2018-08-27/meta_data.json"):
        assert json.loads(found.pop(name)) == {**json.loads(expected.pop(name)), "devices": DEVICES}
    assert found == expected


def test_files_in_an_iso_keep_their_owner_and_mode(tmp_path):
    image = make(tmp_path, "iso9660", iso_options=("-R", "-uid", "12", "-gid", "13", "-file-mode", "0440"))

    def attributes():
        lines = tool("xorriso", "-indev", image, "-find", "/", "-exec", "lsdl").splitlines()
        return [(words[0], *words[2:4], words[-1]) for words in map(str.split, lines)]

    before = attributes()
    converge(image)
    assert attributes() == before


@both_formats
def test_a_drive_without_latest_gets_it_from_its_newest_copy(tmp_path, kind):
    image = make(tmp_path, kind, {name: data for name, data in CONTENT.items() if name != LATEST}, "CONFIG-2")
    converge(image)
    assert json.loads(files_of(image, kind)[LATEST]) == {**OTHER_KEYS, "only": "here", "devices": DEVICES}


@both_formats
def test_a_drive_without_any_copy(tmp_path, kind):
    image = make(tmp_path, kind, {"notes": b"kept"})
    converge(image)
    assert files_of(image, kind) == {"notes": b"kept", LATEST: json.dumps({"devices": DEVICES}).encode()}


@both_formats
@pytest.mark.parametrize("fault", ["label", "JSON object", "cut short", "not a raw", "not converted"])
def test_what_is_not_a_sound_drive_is_left_alone(tmp_path, kind, fault):
    content = {LATEST: b'{"admin_pass": "s3cret"'} if fault == "JSON object" else CONTENT
    image = make(tmp_path, kind, content, "cidata" if fault == "label" else "config-2")
    if fault in ("cut short", "not a raw"):
        image.write_bytes(image.read_bytes()[:40_000] if fault == "cut short" else b"QFI\xfb")
    other = {"format": "vfat" if kind == "iso9660" else "iso9660"} if fault == "not converted" else {}
    before = image.read_bytes()
    message, _ = failure_of("config_drive", path=str(image), devices=DEVICES, **other)
    assert fault in message
    assert "s3cret" not in message
    assert image.read_bytes() == before


def test_a_freshly_formatted_drive(tmp_path):
    image = tmp_path / "drive.img"
    tool("mkfs.vfat", "-F", "32", "-C", "-n", "CONFIG-2", image, 70_000)
    converge(image)
    assert json.loads(files_of(image, "vfat")[LATEST]) == {"devices": DEVICES}


def test_a_link_in_place_of_a_copy_is_refused_in_check_mode_too(tmp_path):
    (tmp_path / "tree/openstack").mkdir(parents=True)
    (tmp_path / "tree/openstack/latest").symlink_to("2018-08-27")
    image = make(tmp_path, "iso9660", {"openstack/2018-08-27/meta_data.json": b"{}"}, iso_options=["-r"])
    assert "is a symbolic link" in failure_of("config_drive", check_mode=True, path=str(image), devices=[])[0]


def test_a_write_that_fails_leaves_the_old_image_and_no_draft(tmp_path):
    image = make(tmp_path, "vfat")
    before, names = image.read_bytes(), sorted(os.listdir(tmp_path))
    message, _ = failure_of("config_drive", path=str(image), devices=[{**DEVICES[0], "later": "x" * 2**21}])
    assert "Could not write the config drive" in message
    assert (image.read_bytes(), sorted(os.listdir(tmp_path))) == (before, names)


def test_bad_options_write_nothing(tmp_path):
    path = str(tmp_path / "new.iso")
    twice = [*DEVICES, {**DEVICES[0], "serial": "two"}]
    assert codes(failure_of("config_drive", path=path, devices=twice)[1]["findings"]) == ["repeated-tag"]
    for options, words in [
        ({}, "Give either devices, or one file"),
        ({"devices": {"uuid": UUID}}, "no list of devices"),
        ({"devices": [], "uuid": "db1"}, "Give the UUID"),
        ({"devices": [], "path": str(tmp_path)}, "not a regular file"),
        ({"devices": [], "path": str(tmp_path / "no/folder")}, "is missing"),
    ]:
        assert words in failure_of("config_drive", **{"path": path, **options})[0]
    assert not os.path.exists(path)


def test_only_the_devices_of_a_file_are_taken(tmp_path):
    text = json.dumps({**OTHER_KEYS, "devices": DEVICES}, indent=1).replace("1.5", "1.50").replace("\n", "\r\n")
    image = tmp_path / "empty"
    image.touch(0o600)
    converge(image, devices=None, files={"src": [("meta_data.json", text.encode("utf-16"))]})
    assert json.loads(files_of(image, "iso9660")[LATEST]) == {"devices": DEVICES}
    assert image.stat().st_mode & 0o777 == 0o600
