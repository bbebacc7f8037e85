"""When the reconciler's log warns."""

from unittest import mock

from tests.support import core

logbook, Finding, Code = core("datapath.logbook"), core("findings").Finding, core("codes").Code


def test_a_port_on_its_way_is_a_warning_only_when_it_does_not_arrive(caplog):
    caplog.set_level("INFO")
    book, late = logbook.Logbook(), logbook.PATIENCE_SECONDS
    unknown, dead, full = (
        Finding(code, None, "text", subject="p1")
        for code in (Code.UNSURE_IDENTITY, Code.PORT_NOT_READY, Code.RANGE_FULL)
    )
    levels = []
    for now, found in ((0, unknown), (1, unknown), (2, dead), (late, dead), (late + 1, full), (late + 2, dead)):
        caplog.clear()
        with mock.patch.object(logbook, "time", mock.Mock(monotonic=lambda now=now: now)):
            book.tell([found], [])
        levels.append("".join(record.levelname for record in caplog.records))
    assert levels == ["INFO", "", "INFO", "WARNING", "WARNING", "INFO"]
