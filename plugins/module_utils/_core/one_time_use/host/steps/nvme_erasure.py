"""Erase every namespace of an NVMe drive, and read it back."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Sequence

from ..hardware.errors import DeviceError
from ..hardware.guards import require_unheld
from ..hardware.namespaces import Claims, await_disks, start_nvme
from ..hardware.nvme import Namespace, Nvme, Sanitize
from .nvme_capacity import Capacity
from .nvme_erase import NvmeErase
from .nvme_layout import detached_namespaces, wanted_format
from .nvme_methods import Method, choose
from .read_back import Witness, zero
from .work import Deadline, Work

_LONGEST_PAUSE = 5.0


def erase(step: NvmeErase, work: Work) -> None:
    nvme = start_nvme(work.device, work.runner)
    with contextlib.closing(Claims(nvme)) as claims:
        _Erasure(step, work, nvme, claims).run()


class _Erasure:
    def __init__(self, step: NvmeErase, work: Work, nvme: Nvme, claims: Claims) -> None:
        self.step, self.work, self.nvme, self.claims = step, work, nvme, claims
        self.deadline = Deadline(step.timeout)
        self.controller = nvme.controller()
        work.serial = self.controller.serial or None

    def run(self) -> None:
        detached = detached_namespaces(self.nvme, self.controller, single_port=self.step.single_port)
        if self.controller.may_have_peers and self.step.single_port:
            self.work.note(single_port=True)
        method = choose(self.controller, self.step.minimum, self.step.method)
        # A sanitize outlives resets and its sender, and the drive takes no other work meanwhile.
        earlier = self._await_sanitize() if self.controller.sanitize_bits else None
        namespaces = await_disks(self.nvme)
        # Only now, under the nvme driver, can the host have put the disks to use.
        require_unheld(self.work.device)
        self.claims.take()
        if earlier and earlier.failed:
            # Only a sanitize that succeeds gets the drive out of that state.
            self.work.touched = True
            self.work.note(repeated_failed_sanitize=True)
            self._sanitize(method if method.level == "sanitize" else choose(self.controller, "sanitize", None))
        for nsid in detached:
            self.nvme.attach(nsid, self.controller)
        if detached:
            self.work.note(attached=detached)
            namespaces = self.claims.renew()
        # Also before any namespace is made or deleted.
        self._require_all_in_view(namespaces)
        capacity = Capacity(self.nvme, self.claims, self.work, self.deadline, method.level, self.step.block_size)
        with capacity.in_view(self._reformatted(namespaces), keep_layout=self.step.keep_layout) as everything:
            if everything != namespaces:
                self._require_all_in_view(everything)
            self._erase(method, everything)

    def _reformatted(self, namespaces: Sequence[Namespace]) -> Sequence[Namespace]:
        """Before the markers are written, which need a disk that the kernel can use and that keeps its size."""
        wanted = {namespace.nsid: wanted_format(namespace, self.step.block_size) for namespace in namespaces}
        changed = [namespace.nsid for namespace in namespaces if namespace.format != wanted[namespace.nsid]]
        if not changed:
            return namespaces
        self.work.touched = True
        for nsid in changed:
            self.nvme.format(nsid, wanted[nsid], 0, self.deadline.left("the format"))
        self.work.note(reformatted=changed)
        namespaces = self.claims.renew()
        if {namespace.nsid: namespace.format for namespace in namespaces} != wanted:
            raise DeviceError("the drive did not take the new block format. Format it by hand.")
        return namespaces

    def _erase(self, method: Method, namespaces: Sequence[Namespace]) -> None:
        if not namespaces:
            raise DeviceError("the drive shows no namespace, so nothing can be read back. Create and attach one.")
        disks = self.claims.disks
        self.work.touched, self.work.method = True, method.name
        witnesses = [Witness(disks[namespace.nsid], namespace) for namespace in namespaces]
        if method.level == "sanitize":
            self._sanitize(method)
        elif method.level == "zero":
            for namespace in namespaces:
                zero(disks[namespace.nsid], namespace, self.deadline)
        else:
            # One by one, because not every drive takes the ID that stands for all.
            for namespace in namespaces:
                self.nvme.format(namespace.nsid, namespace.format, method.setting, self.deadline.left("the format"))
        if self.claims.renew() != namespaces:
            raise DeviceError("the namespaces changed during the erase, so it cannot be proved. Run again.")
        full, zeroed = self.step.read_back == "full", method.level == "zero"
        proofs = [one.check(disks[one.namespace.nsid], self.deadline, full=full, zeroed=zeroed) for one in witnesses]
        self.work.read_back.update(mode=self.step.read_back, namespaces=proofs)

    def _require_all_in_view(self, namespaces: Sequence[Namespace]) -> None:
        """The drive's own list decides, and not the success of the commands that attach."""
        seen = {namespace.nsid for namespace in namespaces}
        for namespace in namespaces:
            if not namespace.blocks:
                raise DeviceError(f"namespace {namespace.nsid} has no blocks that could be read back. Delete it.")
        for nsid in sorted(self.claims.disks.keys() - seen):
            raise DeviceError(f"the kernel has a disk for namespace {nsid}, which the drive does not list. Run again.")
        for nsid in self.nvme.allocated() if self.controller.manages_namespaces else ():
            if nsid not in seen:
                raise DeviceError(f"namespace {nsid} stays detached, so it would keep its data. Attach or delete it.")

    def _sanitize(self, method: Method) -> None:
        self.nvme.start_sanitize(method.setting)
        if not self._await_sanitize().succeeded:
            raise DeviceError(f"the drive's log shows no success of {method.name}. Run again, or replace the drive.")

    def _await_sanitize(self) -> Sanitize:
        pause = 0.1
        while (state := self.nvme.sanitize_state()).running:
            self.deadline.left("the drive's sanitize", state.percent)
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        return state
