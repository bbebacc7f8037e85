---
galaxy_info:
  author: The rackwright.openstack developers
  description: Name the disks and NICs of a guest by their role tags.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
