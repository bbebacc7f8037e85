"""Let the compute node's nova-compute see hardware that the node lacks."""

from contextlib import contextmanager

_MAIN = "\nnode_compute.main()\n"


@contextmanager
def pretending(node, statement):
    """From its next start on. The statement has the modules `driver` and `host` of Nova's libvirt driver."""
    path = node.path("/usr/bin/nova-compute")
    program = path.read_text()
    assert _MAIN in program
    path.write_text(program.replace(_MAIN, f"\nfrom nova.virt.libvirt import driver, host\n{statement}{_MAIN}"))
    try:
        yield
    finally:
        path.write_text(program)
