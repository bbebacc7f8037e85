"""python -m tests.node.calls, inside the node: run the one function that standard input names."""

import contextlib
import importlib
import json
import sys


def module_outcome(name, options):
    from tests.support.modules import Failure, call_module

    try:
        return {"result": call_module(name, **options)}
    except Failure as failure:
        return {"result": failure.result, "failure": str(failure)}


if __name__ == "__main__":
    module, name, arguments, options = json.load(sys.stdin)
    with contextlib.redirect_stdout(sys.stderr):
        result = getattr(importlib.import_module(module), name)(*arguments, **options)
    json.dump(result, sys.stdout)
