"""How large the seeded sweeps are."""

import os

IS_FULL = bool(os.environ.get("FULL_SWEEPS"))


def sweep(sample, full, variable=""):
    """make test runs the sample, and make test-all the full number. The variable, if it is set, gives another."""
    return int(os.environ.get(variable) or (full if IS_FULL else sample))
