---
- name: Verify
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Ask which hosts of the zone take a flavor that needs the trait
      rackwright.openstack.flavor_fit_info:
        flavors: [{name: racked, vcpus: 1, ram: 512, disk: 1, extra_specs: {"trait:CUSTOM_RACK_1": required}}]
        availability_zone: east
      register: fit

    - name: Expect the one that was moved
      ansible.builtin.assert:
        that: fit.flavors[0].hosts == ['compute1']
