"""One file a service. To add one, describe it with a Service and list it here."""

from . import cinder, glance, ironic, keystone, neutron, nova, placement

SERVICES = {unit.SERVICE.name: unit.SERVICE for unit in (keystone, placement, glance, neutron, nova, ironic, cinder)}
