"""guest-device-roles: the module's work as a program, for boot, hot-plug and images."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ...codes import Code
from ...errors import InputError, RackwrightError
from .apply import converge
from .model import NIC_NAMES, Settings
from .plan.facts import facts_text, require_tags
from .plan.roles import Plan
from .plan.units import PROGRAM
from .sources import DEFAULT_SOURCES
from .system import System


def main(arguments: Sequence[str] | None = None) -> int:
    """Facts go to standard output, and all else to standard error."""
    given = _parser().parse_args(arguments)
    try:
        plan = _act(given, System.at(given.root))
        for change in plan.changes:
            _say(f"{'would ' if given.check else ''}{change.summary()['action']} {change.name}")
        failures = [found for found in plan.findings if found.code is Code.SOURCE_FAILED and not plan.was_read]
        for finding in (found for found in plan.findings if found not in failures):
            _say(f"warning: {finding.message} [{finding.code.label}]")
        if given.json and plan.facts:
            print(facts_text(plan.facts), end="")
        if failures and not given.offline:
            raise converge.no_answer(failures, "the names follow the stored one")
        for finding in failures:
            _say(f"warning: {finding.message} [{finding.code.label}]")
        require_tags(given.require, plan.facts or {})
    except RackwrightError as error:
        _say(f"error: {error}")
        return 1
    return 0


def _act(given: argparse.Namespace, system: System) -> Plan:
    if given.command == "remove":
        return converge.remove(system, given.check)
    if given.command == "refresh":
        return converge.refresh(system, given.offline, given.check)
    settings = Settings(tuple(given.source or DEFAULT_SOURCES), given.nic_names, given.timeout)
    if not system.path(PROGRAM).is_file():
        raise InputError(f"{system.path(PROGRAM)} does not exist, and the units run it. Copy this program there.")
    return (converge.install if given.command == "install" else converge.apply)(system, settings, given.check)


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="guest-device-roles", description="Name disks and NICs by their role tags.")
    parser.set_defaults(json=False, offline=False, require=[])
    commands = parser.add_subparsers(dest="command", required=True)
    apply = commands.add_parser("apply", help="install, read the document and name the devices")
    install = commands.add_parser("install", help="only write the units and the settings, for an image")
    refresh = commands.add_parser("refresh", help="read the document again, with the stored settings")
    remove = commands.add_parser("remove", help="take away every name and file, and this program")
    for command in (apply, install):
        command.add_argument(
            "--source",
            action="append",
            help=f"a URL, a path or one of {', '.join(DEFAULT_SOURCES)}; may be repeated (default: these three)",
        )
        command.add_argument("--nic-names", choices=NIC_NAMES, default=Settings.nic_names, help="default: %(default)s")
        command.add_argument(
            "--timeout", type=int, default=Settings.timeout, help="seconds a URL (default: %(default)s)"
        )
    refresh.add_argument("--offline", action="store_true", help="use no network")
    for command in (apply, refresh):
        command.add_argument("--json", action="store_true", help="print the facts")
        command.add_argument("--require", action="append", default=[], metavar="TAG", help="fail if it is unresolved")
    for command in (apply, install, refresh, remove):
        command.add_argument("--check", action="store_true", help="only tell what would change")
        command.add_argument("--root", type=Path, default=Path("/"), help="work on the files below this folder")
    return parser
