"""Run a script in a guest through qemu-ga, which needs no network."""

import base64
import json
import time
import uuid

from tests.guest import GuestError

BOOT_SECONDS = RUN_SECONDS = 900
_MOST_BYTES = 65536  # with libvirt 9, a request that overfills the agent's socket never ends


def execute(domain, script, given=b""):
    """The exit status, the output and the errors. It waits for the guest to boot."""
    _await_boot(domain)
    if given and len(given) > _MOST_BYTES:
        path = _upload(domain, given)
        script, given = f"exec < {path}; rm {path}\n{script}", None
    job = {"path": "/bin/sh", "arg": ["-c", script], "capture-output": True}
    job |= {"input-data": base64.b64encode(given).decode()} if given else {}
    process, deadline = _ask(domain, "guest-exec", job), time.monotonic() + RUN_SECONDS
    while not (end := _ask(domain, "guest-exec-status", process))["exited"]:
        if time.monotonic() > deadline:
            raise GuestError(f"This does not end in the guest: {script}")
        time.sleep(0.2)
    output, errors = (base64.b64decode(end.get(name, "")) for name in ("out-data", "err-data"))
    return end.get("exitcode", 128 + end.get("signal", 0)), output, errors


def _upload(domain, content):
    path = f"/run/input-{uuid.uuid4()}"
    handle = _ask(domain, "guest-file-open", {"path": path, "mode": "w"})
    for start in range(0, len(content), _MOST_BYTES):
        piece = base64.b64encode(content[start : start + _MOST_BYTES]).decode()
        _ask(domain, "guest-file-write", {"handle": handle, "buf-b64": piece})
    _ask(domain, "guest-file-close", {"handle": handle})
    return path


def _await_boot(domain):
    deadline = time.monotonic() + BOOT_SECONDS
    while "name='org.qemu.guest_agent.0' state='connected'" not in domain.XMLDesc():
        if not domain.isActive() or time.monotonic() > deadline:
            raise GuestError(f"The guest {domain.UUIDString()} is off, or does not boot.")
        time.sleep(0.5)


def _ask(domain, command, arguments):
    import libvirt_qemu

    request = json.dumps({"execute": command, "arguments": arguments})
    return json.loads(libvirt_qemu.qemuAgentCommand(domain, request, RUN_SECONDS, 0))["return"]
