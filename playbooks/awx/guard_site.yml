---
- name: Make sure that this job may apply the site
  hosts: localhost
  gather_facts: false
  tags: [always]
  vars:
    _guard: "{{ lookup('rackwright.openstack.playbook_options', 'awx_guard') }}"
  tasks:
    - name: Refuse a slice, and a revision that nobody has approved
      ansible.builtin.fail:
        msg: "{{ _guard.refusal }}"
      when: _guard.refusal != ''

    - name: Tell the rest of the workflow which revision was previewed
      ansible.builtin.set_stats:
        data:
          previewed_revision: "{{ _guard.revision }}"
        aggregate: false
      when: ansible_check_mode
