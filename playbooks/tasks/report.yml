---
- name: Show the findings, and fail if one is an error
  ansible.builtin.debug:
    msg: "{{ findings | rackwright.openstack.findings_report }}"
  failed_when: findings | selectattr('severity', 'eq', 'error') | list | length > 0
