---
galaxy_info:
  author: The rackwright.openstack developers
  description: Check a flavor catalog, and make Nova match it.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
