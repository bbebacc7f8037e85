"""One nova-compute for each folder of hosts/, each a process with its own nova.conf.

They are forked once Nova is imported, which is most of the cost of starting it, and pipes stand in for the broker.
"""

import multiprocessing
import os
import threading
import traceback
from types import SimpleNamespace

from nova import monkey_patch

monkey_patch.patch(backend="threading")

import libvirt_host  # noqa: E402
from lab_process import end_with_owner, lock_sqlite_at_begin  # noqa: E402
from nova import config, objects, service  # noqa: E402
from nova.compute import manager, rpcapi  # noqa: E402, F401
from oslo_log import log  # noqa: E402
from oslo_messaging._drivers import impl_fake  # noqa: E402

CONTROLLER = None


def fork(folders):
    """Gives a function that waits until every host has reported its resources."""
    objects.register_all()
    inboxes = {name: multiprocessing.SimpleQueue() for name in (CONTROLLER, *(folder.name for folder in folders))}
    started, announce = os.pipe()
    for folder in folders:
        if not os.fork():
            try:
                _serve(folder, inboxes, announce)
            finally:
                traceback.print_exc()
                os._exit(1)
    os.close(announce)
    _connect(CONTROLLER, inboxes)

    def wait():
        with open(started, "rb") as announcements:
            if len(announcements.read()) != len(folders):
                raise RuntimeError("a compute host did not start")

    return wait


def _serve(folder, inboxes, announce):
    end_with_owner()
    lock_sqlite_at_begin()
    _connect(folder.name, inboxes)
    config.parse_args(["nova-compute"], default_config_files=[str(folder / "etc/nova/nova.conf")])
    log.setup(config.CONF, "nova")
    libvirt_host.install(folder)
    service.Service.create(binary="nova-compute", topic=rpcapi.RPC_TOPIC).start()
    os.write(announce, b"!")
    os.close(announce)
    threading.Event().wait()


def _connect(me, inboxes):
    """Pass a message for another process on to it, and its reply back."""
    deliver, callers = impl_fake.FakeExchange.deliver_message, {}

    def route(exchange, topic, context, message, server=None, fanout=False, reply_q=None):
        receiver = server if topic.startswith(rpcapi.RPC_TOPIC) else CONTROLLER
        if receiver == me:
            deliver(exchange, topic, context, message, server, fanout, reply_q)
            return
        if reply_q:
            callers[id(reply_q)] = reply_q
        inboxes[receiver].put((me, reply_q and id(reply_q), exchange.name, (topic, context, message, server, fanout)))

    def reply_to(sender, call):
        def put(outcome):
            reply, failure = outcome
            inboxes[sender].put((me, call, None, (reply, failure and RuntimeError(repr(failure)))))

        return SimpleNamespace(put=put)

    def receive():
        while True:
            sender, call, name, content = inboxes[me].get()
            if name:
                exchange = impl_fake.FakeExchangeManager(name).get_exchange(name)
                deliver(exchange, *content, call and reply_to(sender, call))
            else:
                callers.pop(call).put(content)

    impl_fake.FakeExchange.deliver_message = route
    threading.Thread(target=receive, daemon=True).start()
