"""Three guests, and ways to look into a running haproxy."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.support import core
from tests.support.proxy_host import (
    PROVIDER,
    SECRET,
    Identity,
    identities,
)

errors = core("errors")
control = core("datapath.proxy.control")
ask_nova = core("datapath.proxy.probe").ask_nova

THREE = identities(3)
ONE, TWO, LAST = THREE
NOBODY = "100.100.0.13"
NEWCOMER = Identity("newcomer", "another-project", "2001:db8::7")
WITHOUT_ONE = {meta_ip: identity for meta_ip, identity in THREE.items() if meta_ip != ONE}


def haproxy_version(host):
    """Any haproxy can be tested, by putting it first on PATH."""
    return tuple(map(int, re.search(r"version (\d+)\.(\d+)\.(\d+)", host.sealed.run("haproxy", "-v")).groups()))


def planned(proxy, served, tap_index):
    return {change.name: change for change in proxy.read(tap_index).changes_for(served)}


def tell(folder, command):
    with control.control_of(folder) as haproxy:
        return haproxy._ask(command)


def hand_over(folder):
    """The first guest's address goes to another instance."""
    signer = core("datapath.proxy.identities").Signer(SECRET, PROVIDER)
    with control.control_of(folder) as haproxy:
        haproxy.replace_entries(signer.entries({**THREE, ONE: NEWCOMER}))


def listeners(host):
    return set(re.findall(r"ino:\d+", host.sealed.run("ss", "-Hltne", "sport = 80")))


def pid_in(folder):
    with control.control_of(folder) as haproxy:
        return haproxy.pid


@contextmanager
def steady_requests(host, expected):
    """From two guests, one on each family. Every answer must be the right one."""
    done = threading.Event()

    def keep_asking(meta_ip, family):
        answers = []
        while len(answers) < 20 or (not done.wait(0.002) and len(answers) < 20_000):
            answers.append(host.identity_of(meta_ip, family))
        return set(answers)

    with ThreadPoolExecutor(2) as pool:
        asked = [pool.submit(keep_asking, TWO, 4), pool.submit(keep_asking, LAST, 6)]
        try:
            yield
        finally:
            done.set()
    assert [answers.result() for answers in asked] == [{expected[TWO]}, {expected[LAST]}]
