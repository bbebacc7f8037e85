---
galaxy_info:
  author: The rackwright.openstack developers
  description: Tag the disks and NICs of libvirt domains, and hand the document to their guests.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
