"""The orders in which nova-compute may read its files. That depends on its command line."""

from __future__ import annotations

import glob
import os
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from ...errors import InputError

_FILES = ("nova.conf", "nova-compute.conf")
_FOLDERS = ("nova.conf.d", "nova-compute.conf.d")


class Order(NamedTuple):
    files: tuple[str, ...]
    when: str = ""  # completes "if nova-compute ..."


class Start(Enum):
    PLAIN = auto()
    WITH_FILES = auto()  # --config-file for each of the usual files


def reading_orders(path: str, stated: Sequence[str] | None, start: Start | None = None) -> list[Order]:
    """The usual one comes first. Each has `path` as it is spelled here."""
    if stated is not None:
        files = _expanded(stated, path)
        if path not in files:
            raise InputError(f"config_files does not lead to {path}, so Nova would not read it. Add it, or its folder.")
        return [Order(files)]
    own_folder = os.path.dirname(os.path.abspath(path))
    home = os.path.dirname(own_folder) if os.path.basename(own_folder) in _FOLDERS else own_folder
    files, drop_ins = (
        _expanded([one for name in names if os.path.exists(one := os.path.join(home, name))], path)
        for names in (_FILES, _FOLDERS)
    )
    siblings = _expanded([home], path)
    is_default = path in (*files, *drop_ins) or os.path.basename(path) in _FILES
    known = _once(*files, *drop_ins, path) if is_default else (path,)
    if start and is_default:
        return [Order(known if start is Start.PLAIN else _once(*drop_ins, *known))]
    orders = [
        Order(known),
        Order(_once(*drop_ins, *known), "is started with --config-file, as on Ubuntu"),
        Order(_once(*drop_ins, *siblings, path), f"loads all of {home}"),
    ]
    # Numbered files are made for a folder that is read in order. Any other may be named on the command line.
    loose = [name for name in siblings if name != path and not (_is_numbered(name) and _is_numbered(path))]
    orders += [Order(_once(*loose, *known), "is given that file first"), Order(_once(*known, *loose), "reads both")]
    return [order for index, order in enumerate(orders) if order.files not in (one.files for one in orders[:index])]


def _expanded(sources: Sequence[str], path: str) -> tuple[str, ...]:
    by_target = {
        os.path.realpath(name): name
        for source in sources
        for name in (_files_in(source, path) if os.path.isdir(source) else [source])
    }
    return tuple(path if target == os.path.realpath(path) else name for target, name in by_target.items())


def _files_in(folder: str, path: str) -> list[str]:
    """With `path` if that is yet to be made there."""
    names = glob.glob(f"{glob.escape(folder)}/*.conf")
    is_due = not os.path.lexists(path) and os.path.realpath(os.path.dirname(path)) == os.path.realpath(folder)
    return sorted([*names, path] if is_due else names, key=os.path.basename)


def _once(*names: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _is_numbered(path: str) -> bool:
    return os.path.basename(path)[:1].isdigit()
