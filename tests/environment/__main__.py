"""python -m tests.environment pins | system [ENVIRONMENT] | ENVIRONMENT ..."""

import sys

from . import SetupError, compile_pins, ensure, system

if sys.version_info < (3, 11):  # noqa: UP036 - this is the one file that an older Python reaches
    sys.exit(f"Python 3.11 or later is needed, and {sys.executable} is older. Run make with PYTHON=python3.11.")
try:
    if sys.argv[1] == "pins":
        compile_pins()
    elif sys.argv[1] == "system":
        system.require(*system.ALL)
        for name in sys.argv[2:] or ("dev", "lab"):
            system.require_libvirt_python(name)
    else:
        for name in sys.argv[1:]:
            ensure(name)
except SetupError as error:
    sys.exit(str(error))
