---
- name: Start from burned devices, and a nova.conf that has none
  hosts: compute
  gather_facts: false
  tasks:
    - name: Write nova.conf
      ansible.builtin.copy:
        content: "[DEFAULT]\nhost = compute1\n"
        dest: "{{ one_time_use_root }}/nova.conf"
        mode: "0640"

    - name: Scan
      rackwright.openstack.one_time_devices_info:
      delegate_to: localhost
      register: scan

    - name: Check that Nova has burned them all
      ansible.builtin.assert:
        that: scan.devices | map(attribute='state') | list == ['burned'] * 4
