---
- name: Verify
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Read the flavors
      rackwright.openstack.flavors_info:
      register: live

    - name: Compare them with the catalog
      ansible.builtin.assert:
        that:
          - live.flavors | map(attribute='name') | list == ['m1.grown', 'm1.new', 'other']
          - "[grown.id, grown.ram, grown.swap, grown.extra_specs] == ['41', 2048, 64, {'hw:numa_nodes': '1'}]"
          - "live.flavors[1].extra_specs == {'hw:cpu_policy': 'dedicated', 'scs:cpu-type': 'dedicated-core'}"
      vars:
        grown: "{{ live.flavors[0] }}"
