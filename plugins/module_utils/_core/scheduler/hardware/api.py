"""All that the verdict and the filter numa_fit may use of a host's hardware.

Code that runs on a host imports model.py alone, which loads no area.
"""

from __future__ import annotations

from .judge import judge
from .model import Hardware
from .offline import NumaFitOptions, fit_cells
from .outcome import CLAIM, NUMA, PCI, Cause, Fit, Refusal
from .parse import parse_hardware
from .request import Aliases, DeviceGroup, HardwareRequest, hardware_request, read_aliases

__all__ = [
    "CLAIM",
    "NUMA",
    "PCI",
    "Aliases",
    "Cause",
    "DeviceGroup",
    "Fit",
    "Hardware",
    "HardwareRequest",
    "NumaFitOptions",
    "Refusal",
    "fit_cells",
    "hardware_request",
    "judge",
    "parse_hardware",
    "read_aliases",
]
