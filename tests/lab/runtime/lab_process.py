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

    @sqlalchemy.event.listens_for(sqlalchemy.engine.Engine, "before_cursor_execute", retval=True)
    def begin_immediately(connection, cursor, statement, parameters, context, many):
        return ("BEGIN IMMEDIATE" if statement == "BEGIN" else statement), parameters
