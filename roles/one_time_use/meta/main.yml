---
galaxy_info:
  author: The rackwright.openstack developers
  description: Clean burned one-time-use PCI devices, and release those that are proved clean.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
