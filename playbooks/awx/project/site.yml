---
- name: Refuse slices, and a revision that was not previewed
  import_playbook: rackwright.openstack.awx.guard_site  # noqa: fqcn[action-core]

- name: Apply a site to the cloud
  import_playbook: rackwright.openstack.site  # noqa: fqcn[action-core]
