"""Reading the document. Every server here is on loopback, and the real service's address is checked only as text."""

import json
import os
import socketserver
import threading
from contextlib import suppress

import pytest

from tests.support import core
from tests.support.guest_tree import GuestTree, tagged_disk
from tests.support.modules import codes, failure_of, module_named

SECRET = "s3cr3t-value"
SECRETS = {"admin_pass": SECRET, "random_seed": SECRET, "keys": [{"data": SECRET}], "meta": {"token": SECRET}}
DOCUMENT = json.dumps({**SECRETS, "devices": [tagged_disk("one", "db", note=SECRET)]})
OK = b"HTTP/1.0 200 OK\r\n\r\n"


@pytest.fixture
def tree(tmp_path):
    made = GuestTree(tmp_path / "guest")
    made.disk("vdb", "one")
    made.disk("vdc", "two")
    return made


@pytest.fixture
def service():
    """Sends the pieces in `answer`, with `pause` seconds after each."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            server.asked.append(self.rfile.readline().decode().strip())
            while self.rfile.readline().strip():
                pass
            with suppress(OSError):
                for piece in server.answer:
                    self.wfile.write(piece)
                    if over.wait(server.pause):
                        return

    over = threading.Event()
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answer, server.pause = [], [OK, DOCUMENT.encode()], 0
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        over.set()
        server.shutdown()


def disks(result):
    return list(result["ansible_facts"]["device_roles"]["disks"])


def refusal(tree, **options):
    before = tree.files()
    message, result = failure_of("guest_device_roles", **tree.options(**options))
    assert (tree.files(), SECRET in f"{message}{result}") == (before, False)
    return message


def tool(tree, *words):
    return core("device_tags.guest.tool").main([*words, "--root", str(tree.root)])


def test_the_default_sources_as_text():
    sources = core("device_tags.guest.sources")
    assert module_named("guest_device_roles").spec["sources"]["default"] == list(sources.DEFAULT_SOURCES)
    assert sources.url_of("metadata") == "http://169.254.169.254/openstack/latest/meta_data.json"


def test_a_service_is_asked_directly_and_its_secrets_go_nowhere(tree, service, monkeypatch):
    monkeypatch.setenv("http_proxy", service.url)  # a proxy would be asked for the whole URL
    monkeypatch.delenv("no_proxy")
    result = tree.run(sources=[service.url])
    assert (disks(result), service.asked) == (["db"], ["GET /openstack/latest/meta_data.json HTTP/1.1"])
    assert SECRET not in f"{result}{tree.files()}"


@pytest.mark.parametrize(
    ("answer", "pause", "words"),
    [
        ([b"HTTP/1.0 302 Found\r\nLocation: /elsewhere\r\n\r\n"], 0, "302, a redirect, which is not followed"),
        ([f"HTTP/1.0 500 {SECRET}\r\n\r\n{DOCUMENT}".encode()], 0, "the status 500"),
        ([DOCUMENT.encode()], 0, "no valid HTTP answer"),
        ([OK, DOCUMENT[:-9].encode()], 0, "not valid JSON"),
        ([OK, *[b" " * 2**20] * 64], 0, "limit of 4 MiB"),
        ([b"HTTP/1.0 200 OK\r\nX: ", *[b"x"] * 300], 0.1, "no whole answer within 1 s"),
    ],
)
def test_a_bad_answer_changes_nothing(tree, service, answer, pause, words):
    tree.run(sources=[service.url])
    service.answer, service.pause = answer, pause
    assert words in refusal(tree, sources=[service.url], timeout=1 if pause else 30)
    assert len(service.asked) == 2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        (json.dumps(SECRETS), "no list named devices"),
        (json.dumps(DOCUMENT), "no list named devices"),
        (json.dumps({**SECRETS, "devices": SECRET}), "no list named devices"),
        ("[" * 100_000, "nested deeper"),
        (DOCUMENT.replace('"db"', '"a/b"'), "a comma or a slash"),
        (DOCUMENT.replace('"db"', r'"\ud800"'), "surrogate"),
        (DOCUMENT.replace('"note"', '"serial"'), "the key 'serial' twice"),
    ],
    ids=range(8),
)
def test_a_bad_file_changes_nothing(tree, content, words):
    tree.roles(tagged_disk("one", "db"))
    tree.source.write_text(content)
    assert words in refusal(tree)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows(tree, encoding):
    tree.source.write_text(json.dumps(json.loads(DOCUMENT), indent=1), encoding, newline="\r\n")
    assert disks(tree.run()) == ["db"]


def test_a_pipe_is_not_waited_for(tree):
    os.mkfifo(tree.source)
    assert "not a regular file" in refusal(tree)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sources": []}, "Give 1 to 8"),
        ({"sources": ["config-drive"]}, "Did you mean config_drive?"),
        ({"sources": ["meta_data.json"]}, "is no source"),
        ({"sources": [f"http://me:{SECRET}@127.0.0.1:9"]}, "with no user and no query"),
        ({"sources": [f"http://127.0.0.1:9/?key={SECRET}"]}, "with no user and no query"),
        ({"sources": ["http://127.0.0.1:port"]}, "a URL cannot be used"),
        ({"sources": ["file:///meta_data.json"]}, "a URL cannot be used"),
        ({"sources": ["fw_cfg", "config_drive"]}, "config_drive: no iso9660 or vfat drive"),
        ({"timeout": 0}, "1 to 60 seconds"),
        ({"python": "python3"}, "absolute path"),
        ({"root": "/nonexistent"}, "is not a folder"),
        ({"state": "installed", "required": ["db"]}, "reads no document"),
    ],
)
def test_bad_options(tree, options, words):
    tree.publish()
    assert words in refusal(tree, **options)


def test_of_two_config_drives_none_is_chosen(tree):
    tree.disk("sda", "a", "ata", ID_FS_LABEL="config-2", ID_FS_TYPE="iso9660")
    tree.disk("vdd", "b", ID_FS_LABEL="CONFIG-2", ID_FS_TYPE="vfat")
    assert "sda, vdd all have the label" in refusal(tree, sources=["config_drive"])


@pytest.mark.parametrize("has_uuid", [True, False])
def test_a_later_source_stands_in_but_never_replaces_a_newer_answer(tree, service, has_uuid):
    firmware = tree.root / "sys/class/dmi/id/product_uuid"
    if has_uuid:
        firmware.parent.mkdir(parents=True)
        firmware.write_text("first")
    sources, good = [service.url, str(tree.source)], service.answer
    tree.publish(tagged_disk("two", "at-boot"))
    service.answer = []
    result = tree.run(sources=sources)
    assert (disks(result), codes(result["findings"])) == (["at-boot"], ["source-failed"])
    service.answer = good
    assert disks(tree.run(sources=sources)) == ["db"]
    service.answer = []
    assert "nothing was written" in refusal(tree, sources=sources)
    # Now it is another server, booted from a snapshot of the first.
    if has_uuid:
        firmware.write_text("second")
    else:
        tree.unplug("vdb")
    assert disks(tree.run(sources=sources)) == ["at-boot"]


def test_the_tool_keeps_the_names_when_the_source_is_gone(tree, service, capsys):
    tree.run(sources=[service.url])
    before, service.answer = tree.files(), []
    assert (tool(tree, "refresh", "--offline"), len(service.asked), capsys.readouterr().err) == (0, 1, "")
    assert (tool(tree, "refresh"), tree.files()) == (1, before)
    assert "the names follow the stored one" in capsys.readouterr().err


def test_the_tool_does_not_refresh_without_settings(tree, capsys):
    assert tool(tree, "refresh", "--offline") == 1
    assert "Run guest-device-roles apply first" in capsys.readouterr().err
