import pytest

from tests.support import core
from tests.support.hosts import Hosts


@pytest.fixture
def hosts(nova, monkeypatch):
    """compute1, on which servers boot, and a.lab.test, b and c, on which none does. The node of c is c-kvm.lab.test."""
    monkeypatch.setattr(core("cloud"), "_PAUSES", (0, 0))
    made = Hosts(nova.lab)
    for host, node in (("a.lab.test", None), ("b", None), ("c", "c-kvm.lab.test")):
        made.enrol(host, node)
    yield made
    made.clear()
