"""Pack a part of _core as one executable file, for hosts and images that run it without Ansible."""

from __future__ import annotations

import ast
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from ..module_utils._core.programs import PROGRAMS

_CORE = Path(__file__).resolve().parents[1] / "module_utils" / "_core"


def build(name: str) -> bytes:
    """Only what the program imports, with no dates, so that its bytes change only when its code does."""
    entry = Path(PROGRAMS[name])
    module = ".".join(["rackwright", *entry.with_suffix("").parts])
    members = {"__main__.py": f"from {module} import main\n\nraise SystemExit(main())\n".encode()}
    for path in _imported_by(entry):
        members[f"rackwright/{path}"] = (_CORE / path).read_bytes()
        members.update({str("rackwright" / folder / "__init__.py"): b"" for folder in path.parents})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for member, content in sorted(members.items()):
            archive.writestr(zipfile.ZipInfo(member), content)
    return packed.getvalue()


def _imported_by(entry: Path) -> set[Path]:
    found, waiting = set(), [entry]
    while waiting:
        path = waiting.pop()
        if path not in found and (_CORE / path).is_file():
            found.add(path)
            waiting += _relative_imports(path)
    return found


def _relative_imports(path: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse((_CORE / path).read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            yield from (Path(f"{target}.py") for target in (base, *(base / alias.name for alias in node.names)))
