"""The door of the flavors."""

from __future__ import annotations

from .model import Flavor

__all__ = ["Flavor"]
