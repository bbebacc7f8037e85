---
- name: Write the cloud as a site
  import_playbook: rackwright.openstack.export  # noqa: fqcn[action-core]

- name: Return its files
  import_playbook: rackwright.openstack.awx.return_site  # noqa: fqcn[action-core]
