---
- name: Verify
  hosts: compute
  gather_facts: false
  tasks:
    - name: Follow a request of the guest
      rackwright.openstack.metadata_datapath_info:
        state_dir: "{{ metadata_datapath_state_dir }}"
        port: "{{ followed_port }}"
      register: datapath
      failed_when: not datapath.healthy or datapath.request.stops_at is not none
