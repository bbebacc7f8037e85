"""The keys and names of the Sovereign Cloud Stack: standards scs-0103 and scs-0100. Nova ignores the keys."""

from __future__ import annotations

import re

from .definition import Definition, Parameter, Rule, one_of

# By the letter that stands for each in a name, from the least that can be promised to the most.
CPU_TYPES = {"L": "crowded-core", "V": "shared-core", "T": "dedicated-thread", "C": "dedicated-core"}
DISK_TYPES = {"n": "network", "h": "hdd", "s": "ssd", "p": "nvme"}
CPU_TYPE = "scs:cpu-type"
NAME_KEY = "scs:name-v"
EXAMPLE = "such as SCS-2V-4 or SCS-2V-4-20s"


def _syntax(between_sizes: str, before_extension: str) -> str:
    """What an extension, such as a GPU, may say is left open, since each version of the standard adds to that."""
    sizes = rf"([1-9]\d{{0,8}})([LVTC])i?{between_sizes}(\d{{1,9}}(?:\.\d{{1,9}})?)u?o?"
    disk = rf"(?:{between_sizes}(?:[1-9]\d*x)?([1-9]\d{{0,8}})?([nhsp])?)?"
    return rf"SCS-{sizes}{disk}(?:{before_extension}[A-Za-z][A-Za-z0-9.:_-]*)?"


# Version 1 of the standard has other separators. The groups: vCPUs, their type, GiB of RAM, the disk's size and type.
SYNTAXES = (re.compile(_syntax("-", "_")), re.compile(_syntax(":", "-")))

DEFINITIONS = (
    Definition(
        NAME_KEY + "{n}",
        "An SCS name that the flavor lives up to, whatever it is called.",
        Rule(pattern="|".join(one.pattern for one in SYNTAXES), wording=f"an SCS name, {EXAMPLE}"),
        (Parameter("n", r"[1-9]\d*", "A number from 1 up, which only tells the names apart"),),
        nova_validates=False,
    ),
    Definition(
        CPU_TYPE,
        "How much of a physical core each vCPU is promised.",
        one_of(*CPU_TYPES.values()),
        nova_validates=False,
    ),
    Definition(
        "scs:disk{n}-type",
        "The storage that the disk is promised to be on.",
        one_of(*DISK_TYPES.values()),
        (Parameter("n", r"0|[1-9]\d*", "The number of the disk, from 0"),),
        nova_validates=False,
    ),
)
