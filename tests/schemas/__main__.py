"""python -m tests.schemas: write the folder schemas."""

import sys

from . import FOLDER, SchemaError, texts

try:
    wanted = texts()
except SchemaError as error:
    sys.exit(str(error))
for stale in FOLDER.glob("*.json"):
    stale.unlink()
for name, text in wanted.items():
    (FOLDER / name).write_text(text)
