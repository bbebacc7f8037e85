---
- name: Show what each bare metal flavor will do to its nodes
  import_playbook: rackwright.openstack.deploy_plans  # noqa: fqcn[action-core]
