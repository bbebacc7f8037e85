"""A real OpenStack control plane on SQLite and loopback. See docs/lab.md."""

from .cloud import Lab, LabError, lab_python

__all__ = ["Lab", "LabError", "lab_python"]
