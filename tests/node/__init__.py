"""A sealed compute node with its own cloud: Nova's libvirt driver, Neutron's agent and guests. See docs/lab.md."""

from tests.support.compute_host import SERVICE, SERVICE6

__all__ = ["HOST", "SERVICE", "SERVICE6", "NodeError"]

HOST = "compute1"


class NodeError(Exception):
    """A part of the node did not do what it was asked to."""
