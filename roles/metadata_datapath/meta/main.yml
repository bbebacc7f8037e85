---
galaxy_info:
  author: The rackwright.openstack developers
  description: Serve metadata from each compute host to its own guests, with Open vSwitch and haproxy.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
