---
- name: Show the findings
  ansible.builtin.debug:
    msg: "{{ findings | rackwright.openstack.findings_report | rackwright.openstack.readable }}"

- name: Fail if one is an error
  ansible.builtin.fail:
    msg: There are errors among the findings above.
  when: findings | selectattr('severity', 'eq', 'error') | list | length > 0
