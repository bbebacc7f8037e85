"""The guest's one program: run the functions that come in over the second serial port."""

import importlib
import json
import os
import traceback
import tty

from . import require_guest


def serve():
    require_guest()
    port = os.open("/dev/ttyS1", os.O_RDWR | os.O_NOCTTY)
    tty.setraw(port)
    with open(port, "rb") as requests, open(port, "w", closefd=False) as answers:
        print("{}", file=answers, flush=True)
        for line in requests:
            print(_answer(*json.loads(line)), file=answers, flush=True)


def _answer(module, name, arguments, options):
    try:
        return json.dumps({"result": getattr(importlib.import_module(module), name)(*arguments, **options)})
    except Exception:  # noqa: BLE001 - raised again in the test that called
        return json.dumps({"error": traceback.format_exc()})


if __name__ == "__main__":
    serve()
