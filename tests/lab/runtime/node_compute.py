"""The program nova-compute on the compute node. A volume is a file there, so that no block device is needed."""

from nova.cmd import compute  # first, since it chooses Nova's threading model

# isort: split
from nova import service
from nova.virt.libvirt.volume import volume

_describe_block_device = volume.LibvirtVolumeDriver.get_config
_start = service.Service.start


def _describe_file(driver, *arguments):
    disk = _describe_block_device(driver, *arguments)
    disk.source_type, disk.driver_io = "file", None
    return disk


def _start_and_tell(server):
    _start(server)
    print("nova-compute takes requests", flush=True)  # Nova logs no such line


def main():
    volume.LibvirtVolumeDriver.get_config = _describe_file
    service.Service.start = _start_and_tell
    compute.main()
