"""What the read-back takes for proof, on a disk that is only memory."""

import errno
import os

import pytest

from tests.support import core

nvme, read_back = core("one_time_use.host.hardware.nvme"), core("one_time_use.host.steps.read_back")
DeviceError = core("one_time_use.host.hardware.errors").DeviceError
BLOCK, BLOCKS = 512, 20_000
SIZE = BLOCK * BLOCKS


class Memory:
    def __init__(self):
        self.data, self.written, self.looked_at = bytearray(os.urandom(SIZE)), [], set()
        self.unreadable, self.unwritable, self.error = range(0), range(0), errno.ENODATA

    def read(self, offset, size):
        if max(offset, self.unreadable.start) < min(offset + size, self.unreadable.stop):
            raise OSError(self.error, "bad block")
        self.looked_at.add(offset)
        return bytes(self.data[offset : offset + size])

    def write(self, offset, data):
        if offset in self.unwritable:
            raise OSError(self.error, "bad block")
        self.written.append(offset)
        self.data[offset : offset + len(data)] = data

    def zero(self, offset, size):
        self.data[offset : offset + size] = bytes(size)

    def flush(self):
        pass


def witness_of(disk, blocks=BLOCKS):
    return read_back.Witness(disk, nvme.Namespace(1, blocks, nvme.BlockFormat(0, BLOCK, 0), ()))


def check(witness, disk, full=False, zeroed=False):
    return witness.check(disk, core("one_time_use.host.steps.work").Deadline(60), full=full, zeroed=zeroed)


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
    unsampled = max(set(range(0, SIZE, BLOCK)) - disk.looked_at)
    disk.zero(0, SIZE)
    assert check(witness, disk, full=True)["bytes_read"] == SIZE
    disk.data[unsampled + 7] = 1
    with pytest.raises(DeviceError, match=f"at byte {unsampled}"):
        check(witness, disk, full=True)


def test_a_byte_in_a_sampled_block_may_be_noise_and_is_zeroed_before_a_full_read():
    disk = Memory()
    witness = witness_of(disk)
    disk.zero(0, SIZE)
    disk.data[max(disk.looked_at) + 7] = 1
    assert check(witness, disk, full=True)["reads_as"] == "blank"
    assert disk.data == bytes(SIZE)


def test_a_disk_that_drops_writes_proves_nothing():
    disk = Memory()
    disk.write = lambda offset, data: None
    with pytest.raises(DeviceError, match="does not keep"):
        witness_of(disk)


def scarred(blocks):
    disk = Memory()
    disk.unreadable = disk.unwritable = range(blocks * BLOCK)
    witness = witness_of(disk)
    disk.unreadable = disk.unwritable = range(0)
    disk.zero(0, SIZE)
    return disk, witness


@pytest.mark.parametrize("noise", [False, True])
def test_bad_blocks_do_not_stop_the_erase_and_make_the_read_back_full(noise):
    disk, witness = scarred(1)
    if noise:
        disk.data[:] = os.urandom(SIZE)
    proof = check(witness, disk)
    assert (proof["unreadable_before"], proof["bytes_read"], proof["reads_as"]) == (1, SIZE, "blank")


@pytest.mark.parametrize("block", [0, 12_345])
def test_any_block_that_stays_unreadable_fails_the_proof(block):
    disk, witness = scarred(1)
    disk.unreadable = range(block * BLOCK, (block + 1) * BLOCK)
    with pytest.raises(DeviceError, match="cannot be read"):
        check(witness, disk)


def test_data_that_comes_back_in_a_bad_block_is_not_taken_for_noise():
    disk, witness = scarred(1)
    disk.data[:BLOCK] = os.urandom(BLOCK)
    with pytest.raises(DeviceError, match="holds data at byte 0"):
        check(witness, disk)


def test_without_a_single_marker_nothing_is_proved():
    disk, witness = scarred(BLOCKS)
    with pytest.raises(DeviceError, match="took no marker"):
        check(witness, disk)


def test_a_disk_that_is_gone_is_not_taken_for_bad_blocks():
    disk = Memory()
    disk.unreadable, disk.error = range(SIZE), errno.ENODEV
    with pytest.raises(OSError, match="bad block"):
        witness_of(disk)


def test_an_erase_tells_how_far_it_is():
    disk, progress, told = Memory(), core("plan").PROGRESS, []
    witness, read = witness_of(disk), disk.read
    disk.zero(0, SIZE)
    disk.read = lambda *place: told.append(progress.text()) or read(*place)
    with progress.showing("a drive"):
        check(witness, disk, full=True)
    assert list(dict.fromkeys(told)) == ["a drive", *(f"a drive: the read-back is at {part}%" for part in (0, 40, 81))]
    assert progress.text() == ""


def test_zeroing_tells_how_far_it_is(monkeypatch):
    disk, progress, told = Memory(), core("plan").PROGRESS, []
    monkeypatch.setattr(read_back, "_ZEROED_AT_ONCE", SIZE // 4)
    disk.zero = lambda *place: told.append(progress.text())
    with progress.showing("a drive"):
        read_back.zero(disk, witness_of(disk).namespace, core("one_time_use.host.steps.work").Deadline(60))
    assert told == [f"a drive: zeroing is at {part}%" for part in (0, 25, 50, 75)]
