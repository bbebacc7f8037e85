"""Nova's two APIs, conductor, scheduler and compute service, in one process so that they need no message broker."""

from nova.wsgi.osapi_compute import application  # first: it chooses Nova's threading model

# isort: split
import virt_driver  # noqa: F401
from nova import conf, context, service
from nova.compute import rpcapi
from nova.objects import host_mapping
from paste import deploy

__all__ = ["application", "metadata"]

metadata = deploy.loadapp(f"config:{conf.CONF.wsgi.api_paste_config}", name="metadata")
service.Service.create(binary="nova-conductor", topic="conductor").start()
service.Service.create(binary="nova-scheduler", topic="scheduler").start()
service.Service.create(binary="nova-compute", topic=rpcapi.RPC_TOPIC, topic_alt=rpcapi.RPC_TOPIC_ALT).start()
host_mapping.discover_hosts(context.get_admin_context())
