"""A signal ends the reconciler, whenever it comes and whichever thread gets it."""

import os
import signal
import time
from pathlib import Path

import pytest

from tests.support import core
from tests.support.compute_host import until
from tests.support.datapath import Reconciler, apply, health

NO_RENEWAL = 60000


@pytest.mark.host_code
def test_a_signal_that_another_thread_gets(host):
    """Python's handler then waits for the main thread, as it does for a signal just before that goes to sleep."""
    apply(host, ports=[], lease=NO_RENEWAL)
    with Reconciler(host) as reconciler:
        until(lambda: health(host)["reconciler"])
        time.sleep(1)  # for the first lines of its monitors, which would wake it
        reconciler.until_quiet()
        threads = {int(task.name) for task in Path(f"/proc/{reconciler.process.pid}/task").iterdir()}
        os.kill(min(threads - {reconciler.process.pid}), signal.SIGTERM)  # Linux prefers the thread that is named
        assert reconciler.process.wait(30) == 0


def test_a_signal_just_as_a_round_begins(host, monkeypatch):
    apply(host, ports=[], lease=NO_RENEWAL)
    reconciler, wakeup = core("datapath.reconciler").Reconciler(host.state_dir), core("datapath.watching").Wakeup
    clear, waits = wakeup.clear, []
    monkeypatch.setattr(wakeup, "clear", lambda self: (reconciler.stop(), clear(self)))
    monkeypatch.setattr(wakeup, "wait", lambda self, seconds, others=(): waits.append(seconds))
    reconciler.run()
    assert waits == []
