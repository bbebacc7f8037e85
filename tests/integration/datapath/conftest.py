import pytest

from tests.support.compute_host import SECRET, ComputeHost
from tests.support.metadata import MetadataServer


@pytest.fixture
def host():
    """With br-int, and a stand-in for Nova on its loopback."""
    with (
        ComputeHost() as made,
        MetadataServer(made.listener(), SECRET) as made.nova,
        MetadataServer(made.outer_listener, SECRET) as made.outer_nova,
    ):
        yield made
