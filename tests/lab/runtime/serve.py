"""python -m serve MODULE ACCESS_LOG NAME=PORT...: serve a module's "application", and then its named ones."""

import importlib
import os
import sys
import threading
import traceback


def exit_with_owner():
    """Standard input is a pipe that only the owner holds, so it closes however the owner ends."""
    os.read(0, 1)
    os._exit(0)


def lock_sqlite_at_begin():
    """SQLite fails at once, rather than waits, when two readers both try to become writers."""
    import sqlalchemy

    @sqlalchemy.event.listens_for(sqlalchemy.engine.Engine, "before_cursor_execute", retval=True)
    def begin_immediately(connection, cursor, statement, parameters, context, many):
        return ("BEGIN IMMEDIATE" if statement == "BEGIN" else statement), parameters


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
    threading.Thread(target=exit_with_owner, daemon=True).start()
    loaded = importlib.import_module(module)
    if name != "keystone":  # it nests transactions on two connections, and would wait for itself
        lock_sqlite_at_begin()
    from cheroot import wsgi

    log = os.open(access_log, os.O_WRONLY | os.O_APPEND)

    def listen(name, port, application):
        server = wsgi.Server(("127.0.0.1", int(port)), with_access_log(name, application, log), request_queue_size=64)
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
