---
galaxy_info:
  author: The rackwright.openstack developers
  description: Make Nova's host aggregates and the custom traits of its hosts match two lists.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
