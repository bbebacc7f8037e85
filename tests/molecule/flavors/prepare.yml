---
- name: Start from a cloud that has drifted
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Create flavors
      rackwright.openstack.flavors:
        flavors:
          - {name: m1.grown, id: "41", vcpus: 2, ram: 1024, swap: 64, extra_specs: {"hw:numa_nodes": 1}}
          - {name: m1.retired, vcpus: 1, ram: 512}
          - {name: other, vcpus: 1, ram: 512}
