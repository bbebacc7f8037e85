"""Nova's API, conductor, scheduler and compute service, in one process so that they need no message broker."""

from nova.wsgi.osapi_compute import application  # first: it chooses Nova's threading model

# isort: split
import pci_driver  # noqa: F401
from nova import context, service
from nova.compute import rpcapi
from nova.objects import host_mapping

__all__ = ["application"]

service.Service.create(binary="nova-conductor", topic="conductor").start()
service.Service.create(binary="nova-scheduler", topic="scheduler").start()
service.Service.create(binary="nova-compute", topic=rpcapi.RPC_TOPIC, topic_alt=rpcapi.RPC_TOPIC_ALT).start()
host_mapping.discover_hosts(context.get_admin_context())
