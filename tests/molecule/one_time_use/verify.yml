---
- name: Verify
  hosts: compute
  gather_facts: false
  tasks:
    - name: Scan
      rackwright.openstack.one_time_devices_info:
      delegate_to: localhost
      register: scan

    - name: Check that each device is free, blank and on record
      ansible.builtin.assert:
        that:
          - item.state == 'free'
          - lookup('file', one_time_use_root ~ '/' ~ item.address ~ '.txt') == 'blank'
          - "record.in_pool == {'uuid': item.uuid, 'generation': item.generation, 'reason': 'released'}"
      vars:
        record: "{{ lookup('file', one_time_use_records_dir ~ '/' ~ item.address ~ '.json') | from_json }}"
      loop: "{{ scan.devices }}"

    - name: Check Nova's settings
      ansible.builtin.assert:
        that:
          - "'one_time_use' in lookup('file', one_time_use_root ~ '/nova.conf')"
          - (one_time_use_root ~ '/restarted-once') is directory
