"""What the read-back takes for proof, on a disk that is only memory."""

import os

import pytest

from tests.support import core

nvme, read_back = core("one_time_use.hardware.nvme"), core("one_time_use.steps.read_back")
DeviceError = core("one_time_use.hardware.trouble").DeviceError
BLOCK, BLOCKS = 512, 20_000
SIZE = BLOCK * BLOCKS


class Memory:
    def __init__(self):
        self.data, self.written = bytearray(os.urandom(SIZE)), []

    def read(self, offset, size):
        return bytes(self.data[offset : offset + size])

    def write(self, offset, data):
        self.written.append(offset)
        self.data[offset : offset + len(data)] = data

    def zero(self, offset, size):
        self.data[offset : offset + size] = bytes(size)

    def flush(self):
        pass


def witness_of(disk, blocks=BLOCKS):
    return read_back.Witness(disk, nvme.Namespace(1, blocks, nvme.BlockFormat(0, BLOCK, 0), ()))


def check(witness, disk, full=False, zeroed=False):
    return witness.check(disk, core("one_time_use.steps.work").Deadline(60), full=full, zeroed=zeroed)


@pytest.mark.parametrize("blocks", [1, 65, BLOCKS])
@pytest.mark.parametrize(("after", "reads_as"), [(b"\0", "blank"), (b"\xff", "blank"), (None, "noise")])
def test_blank_or_new_content_passes(blocks, after, reads_as):
    disk = Memory()
    witness = witness_of(disk, blocks)
    disk.data[:] = after * SIZE if after else os.urandom(SIZE)
    assert check(witness, disk)["reads_as"] == reads_as


def test_noise_does_not_pass_for_zeroing():
    disk = Memory()
    witness = witness_of(disk)
    disk.data[:] = os.urandom(SIZE)
    with pytest.raises(DeviceError, match="after the erase"):
        check(witness, disk, zeroed=True)


def test_an_erase_of_only_what_was_just_written_is_found_out():
    disk = Memory()
    witness = witness_of(disk)
    for offset in disk.written:
        disk.zero(offset, BLOCK)
    with pytest.raises(DeviceError, match="old data"):
        check(witness, disk)


@pytest.mark.parametrize(("start", "size"), [(0, 1), (BLOCKS - 1, 1), (7000, BLOCKS // 200)])
def test_a_sample_always_finds_either_end_and_half_a_percent_in_one_piece(start, size):
    disk = Memory()
    witness = witness_of(disk)
    disk.zero(0, start * BLOCK)
    disk.zero((start + size) * BLOCK, SIZE - (start + size) * BLOCK)
    with pytest.raises(DeviceError, match="after the erase"):
        check(witness, disk)


def test_a_full_read_finds_one_byte():
    disk = Memory()
    disk.zero(0, SIZE)
    witness = witness_of(disk)
    disk.zero(0, SIZE)
    assert check(witness, disk, full=True)["bytes_read"] == SIZE
    disk.data[SIZE - 3 * BLOCK + 7] = 1
    with pytest.raises(DeviceError, match=f"at byte {SIZE - 3 * BLOCK}"):
        check(witness, disk, full=True)


def test_a_disk_that_drops_writes_proves_nothing():
    disk = Memory()
    disk.write = lambda offset, data: None
    with pytest.raises(DeviceError, match="does not keep"):
        witness_of(disk)
