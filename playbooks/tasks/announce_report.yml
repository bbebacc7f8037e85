---
# The first task of a playbook with a report, so that one which stops early leaves no older report in its place.
- name: Note which reports are due
  rackwright.openstack.site_progress:
    step: due
    report: "{{ lookup('rackwright.openstack.playbook_options', 'report') }}"
