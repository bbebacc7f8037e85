"""What every process of a service needs."""

import os
import threading


def end_with_owner():
    """Standard input is a pipe that only the owner holds, so it closes however the owner ends."""

    def wait():
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def lock_sqlite_at_begin():
    """SQLite fails at once, rather than waits, when two readers both try to become writers."""
    import sqlalchemy

    thread = threading.local()

    @sqlalchemy.event.listens_for(sqlalchemy.engine.Engine, "before_cursor_execute", retval=True)
    def begin_immediately(connection, cursor, statement, parameters, context, many):
        if statement != "BEGIN":
            return statement, parameters
        outer = getattr(thread, "connection", connection)
        if outer is not connection and outer.in_transaction() and outer.engine.url == connection.engine.url:
            return statement, parameters  # as in Neutron's trunk plugin, which would wait for itself
        thread.connection = connection
        return "BEGIN IMMEDIATE", parameters
