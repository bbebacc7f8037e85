"""python -m serve MODULE ACCESS_LOG NAME=PORT...: serve a module's "application", and then its named ones."""

import importlib
import os
import sys
import threading
import traceback

from lab_process import end_with_owner, lock_sqlite_at_begin


def with_access_log(name, application, log):
    def logged(environ, start_response):
        request = f"{name} {environ['REQUEST_METHOD']} {environ['REQUEST_URI']}"
        caller = environ.get("HTTP_USER_AGENT", "-").split(" ")[0]

        def start(status, *rest):
            os.write(log, f"{request} {status[:3]} {caller}\n".encode())
            return start_response(status, *rest)

        return application(environ, start)

    return logged


def main():
    module, access_log, *listeners = sys.argv[1:]
    del sys.argv[1:]  # the services parse the command line as their own
    (name, port), *sides = (listener.split("=") for listener in listeners)
    end_with_owner()
    loaded = importlib.import_module(module)
    if name != "keystone":  # it nests transactions on two connections, and would wait for itself
        lock_sqlite_at_begin()
    from cheroot import wsgi

    log = os.open(access_log, os.O_WRONLY | os.O_APPEND)

    def listen(name, port, application):
        server = wsgi.Server(("127.0.0.1", int(port)), with_access_log(name, application, log), request_queue_size=64)
        # By default it closes a connection after ten idle seconds, and loses a request that is sent at that moment.
        server.timeout, server.keep_alive_conn_limit = 24 * 3600, 200
        server.prepare()
        return server

    for side, side_port in sides:  # first, because the owner takes an open main port for a ready service
        threading.Thread(target=listen(side, side_port, getattr(loaded, side)).serve, daemon=True).start()
    listen(name, port, loaded.application).serve()


try:
    main()
finally:
    traceback.print_exc()
    os._exit(1)  # a service's own threads would keep a failed process alive
