"""Neutron's agents on the compute node. The metadata addresses are constants, so stand-ins are put in their place."""

import importlib

from neutron_lib import constants


def main(program, service, service6):
    constants.METADATA_V4_IP, constants.METADATA_V6_IP = service, service6
    constants.METADATA_CIDR = constants.METADATA_V4_CIDR = f"{service}/32"
    constants.METADATA_V6_CIDR = f"{service6}/128"
    importlib.import_module(f"neutron.cmd.agents.{program}").main()
