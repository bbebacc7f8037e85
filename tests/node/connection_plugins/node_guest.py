"""Lets Ansible into a guest of the node, in the place of SSH."""

import shlex
from pathlib import Path

import libvirt
from ansible.errors import AnsibleError
from ansible.plugins.connection import ConnectionBase

from tests.node.guest_agent import execute

DOCUMENTATION = """
name: node_guest
short_description: Run tasks through qemu-ga
options:
  server_id:
    description: The server, which runs on this host.
    vars: [{name: server_id}]
"""


class Connection(ConnectionBase):
    transport = "node_guest"
    has_pipelining = True

    def _connect(self):
        self._domain = libvirt.open("qemu:///system").lookupByUUIDString(self.get_option("server_id"))
        self._connected = True
        return self

    def is_pipelining_enabled(self, wrap_async=False):
        return not wrap_async

    def exec_command(self, cmd, in_data=None, sudoable=True):
        super().exec_command(cmd, in_data, sudoable)
        return execute(self._domain, cmd, in_data)

    def put_file(self, in_path, out_path):
        self._succeed(f"cat > {shlex.quote(out_path)}", Path(in_path).read_bytes())

    def fetch_file(self, in_path, out_path):
        Path(out_path).write_bytes(self._succeed(f"cat {shlex.quote(in_path)}"))

    def close(self):
        self._connected = False

    def _succeed(self, script, given=None):
        status, output, errors = self.exec_command(script, given)
        if status:
            raise AnsibleError(errors.decode(errors="replace"))
        return output
