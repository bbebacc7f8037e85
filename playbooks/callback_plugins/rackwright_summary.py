# SPDX-License-Identifier: Apache-2.0
"""Ansible loads a callback that lies beside a playbook without any setting, and none from a collection's plugins."""

from ansible_collections.rackwright.openstack.plugins.plugin_utils._summary import Summary


class CallbackModule(Summary):
    CALLBACK_NAME = "rackwright_summary"
