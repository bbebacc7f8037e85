"""The settings of the step nvme_erase."""

from __future__ import annotations

from dataclasses import dataclass

from ....fields import Fields, Vocabulary
from .nvme_methods import LEVELS, METHODS
from .work import LONGEST_TIMEOUT, Work

FIELDS = Vocabulary(
    {
        "step": (),
        "minimum": ("min",),
        "method": (),
        "read_back": (),
        "block_size": ("lba_size",),
        "keep_layout": (),
        "single_port": (),
        "timeout": (),
    }
)
_DEFAULT_TIMEOUT = 6 * 3600


@dataclass(frozen=True)
class NvmeErase:
    name: str
    minimum: str
    method: str | None
    read_back: str
    block_size: int | None
    keep_layout: bool | None
    single_port: bool
    timeout: int
    proves = True

    def run(self, work: Work) -> None:
        from .nvme_erasure import erase  # see load_cleaning_for

        erase(self, work)


def parse(name: str, fields: Fields) -> NvmeErase:
    minimum, method = fields.choice("minimum", LEVELS) or LEVELS[0], fields.choice("method", tuple(METHODS))
    if method and not METHODS[method].reaches(minimum):
        fields.refuse("method", f"the method {method} is below the minimum, {minimum}. Leave one of them out.")
    block_size = fields.choice("block_size", ("512", "4096"))
    return NvmeErase(
        name=name,
        minimum=minimum,
        method=method,
        read_back=fields.choice("read_back", ("sample", "full")) or "sample",
        block_size=int(block_size) if block_size else None,
        keep_layout=fields.boolean("keep_layout"),
        single_port=bool(fields.boolean("single_port")),
        timeout=fields.integer("timeout", 1, LONGEST_TIMEOUT, " of seconds") or _DEFAULT_TIMEOUT,
    )
