"""Nova's two APIs, conductor, scheduler and compute service, in one process so that they need no message broker."""

import os
from importlib.metadata import version
from pathlib import Path

if int(version("nova").partition(".")[0]) < 32:
    import nova.monkey_patch  # noqa: F401 - a later Nova's entry point chooses the threading model itself

if hosts := sorted(Path(os.environ["OS_NOVA_CONFIG_DIR"]).glob("hosts/*")):
    import forked_hosts
    import scheduler_trace  # noqa: F401

    await_hosts = forked_hosts.fork(hosts)  # before this process has settings, connections or Nova's threads

from nova.wsgi.osapi_compute import application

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
if hosts:
    await_hosts()
elif conf.CONF.compute_driver:  # the compute node runs the real program instead
    second_topic = {"topic_alt": rpcapi.RPC_TOPIC_ALT} if hasattr(rpcapi, "RPC_TOPIC_ALT") else {}
    service.Service.create(binary="nova-compute", topic=rpcapi.RPC_TOPIC, **second_topic).start()
host_mapping.discover_hosts(context.get_admin_context())
