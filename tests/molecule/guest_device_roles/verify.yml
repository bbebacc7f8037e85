---
- name: Verify
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ lookup('env', 'HOST_PYTHON', default=undef()) }}"
    root: "{{ lookup('env', 'GUEST_ROOT', default=undef()) }}"
  tasks:
    - name: Ask for the facts
      rackwright.openstack.guest_device_roles:
        root: "{{ root }}"
        sources: ["{{ root }}/meta_data.json"]
      check_mode: true

    - name: Gather the stored ones
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", local]
        fact_path: "{{ root }}/etc/ansible/facts.d"

    - name: Compare them with the document
      ansible.builtin.assert:
        that:
          - given == ansible_local.device_roles
          - given.disks.db.partitions == ['/dev/disk/by-role/db-part1']
          - given.disks.values() | map(attribute='tag') | map('length') | sort == [2, 11, 11]
          - given.nics.wan.interface == 'eth0'
          - given.unresolved | map(attribute='tag') | list == ['old']
      vars:
        given: "{{ ansible_facts.device_roles }}"
