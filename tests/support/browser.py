"""Headless Chromium, driven through a pipe. It opens local files, and can look up no host."""

import base64
import json
import os
import shutil
import subprocess
import tempfile

from tests.environment import system

_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"),
    *("--remote-debugging-pipe", "--hide-scrollbars", "--disable-lcd-text"),
)
# Chromium talks on descriptors 3 and 4. The time limit only ends a test that would hang.
_WITH_PIPES = 'exec timeout 300 "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'


class Browser:
    def __enter__(self):
        if not shutil.which("chromium"):
            system.require(*system.BROWSER)
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        command = ["chromium", *_FLAGS, *as_root, f"--user-data-dir={self._profile.name}"]
        self._process = subprocess.Popen(
            ["sh", "-c", _WITH_PIPES, "sh", *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._unread, self._events, self._calls, self._session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *exception):
        self._process.communicate(timeout=60)  # it ends when its pipe closes
        self._profile.cleanup()

    def open(self, path, *, width=1200, scheme="light", media="screen"):
        self._resize(width, 800)
        self.call(
            "Emulation.setEmulatedMedia", media=media, features=[{"name": "prefers-color-scheme", "value": scheme}]
        )
        self._events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self._seen("Page.loadEventFired"):
            self._receive()

    def value(self, expression):
        """The debugger may run a script although the page may not."""
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        """As a reader sees them, with white space folded."""
        found = self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(one => one.innerText)")
        return [" ".join(text.split()) for text in found]

    @property
    def requests(self):
        return [event["request"]["url"] for event in self._seen("Network.requestWillBeSent")]

    @property
    def complaints(self):
        return [event["entry"]["text"] for event in self._seen("Log.entryAdded")]

    def screenshot(self):
        self._resize(*self.value("[innerWidth, Math.ceil(document.body.getBoundingClientRect().height)]"))
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def call(self, method, **parameters):
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._calls:
            pass
        assert "result" in message, message
        return message["result"]

    def _resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def _seen(self, method):
        return [event["params"] for event in self._events if event["method"] == method]

    def _receive(self):
        while b"\0" not in self._unread:
            more = self._process.stdout.read1()
            assert more, "Chromium has ended."
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self._events.append(message)
        return message
