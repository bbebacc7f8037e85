"""An ML2 driver that binds every port at once, as if an Open vSwitch agent had wired it."""

from neutron_lib.plugins.ml2 import api


class AgentlessDriver(api.MechanismDriver):
    def initialize(self):
        pass

    def bind_port(self, context):
        context.set_binding(context.segments_to_bind[0][api.ID], "ovs", {"port_filter": True}, status="ACTIVE")
