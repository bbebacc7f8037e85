---
galaxy_info:
  author: The rackwright.openstack developers
  description: Check deploy templates, make Ironic match them, and enable them on nodes.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
