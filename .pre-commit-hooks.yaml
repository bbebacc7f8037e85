---
- id: check-site
  name: Check the OpenStack site
  description: Runs the playbook rackwright.openstack.check, which needs no cloud.
  language: python
  # So that the pinned revision checks, and no inventory plugin of an ansible.cfg asks a cloud for hosts.
  entry: >-
    env ANSIBLE_COLLECTIONS_PATH=/dev/null ANSIBLE_COLLECTIONS_SCAN_SYS_PATH=true
    ANSIBLE_INVENTORY=/dev/null ANSIBLE_INVENTORY_UNPARSED_WARNING=false ANSIBLE_LOCALHOST_WARNING=false
    ANSIBLE_STDOUT_CALLBACK=default ANSIBLE_CALLBACK_RESULT_FORMAT=yaml
    ansible-playbook rackwright.openstack.check
  args: [-e, site=site]
  # The files are checked against each other, and pre-commit names none that was deleted.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
