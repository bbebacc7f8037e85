"""libvirt domains whose metadata comes from Nova's own code."""

from typing import NamedTuple

from . import oracle

NOVA_NAMESPACE = "http://openstack.org/xmlns/libvirt/nova/1.1"


class NovaDomain(NamedTuple):
    """`xml` is for createXML() or defineXML() of the test driver. `metadata` is Nova's element alone."""

    xml: str
    metadata: str

    def write_metadata_to(self, handle):
        """Into a running domain, as Nova does after it has attached or detached an interface."""
        import libvirt

        kind, live = libvirt.VIR_DOMAIN_METADATA_ELEMENT, libvirt.VIR_DOMAIN_AFFECT_LIVE
        handle.setMetadata(kind, self.metadata, "instance", NOVA_NAMESPACE, live)


def nova_domains(instances):
    """One for each (instance_id, project_id, [(port_id, mac, [ips])]). Each call starts Nova's code, so ask once."""
    return [
        NovaDomain(domain_xml(instance_id, metadata, [mac for _, mac, _ in ports]), metadata)
        for (instance_id, _, ports), metadata in zip(instances, oracle.ask("nova_domain", instances), strict=True)
    ]


def domain_xml(uuid, metadata="", macs=(), kind="test"):
    interfaces = "".join(f"<interface type='ethernet'><mac address='{mac}'/></interface>" for mac in macs)
    return f"""<domain type='{kind}'>
      <name>instance-{uuid}</name><uuid>{uuid}</uuid><metadata>{metadata}</metadata>
      <memory unit='MiB'>16</memory><os><type arch='{"i686" if kind == "test" else "x86_64"}'>hvm</type></os>
      <devices>{interfaces}</devices>
    </domain>"""
