---
- name: Start from a cloud that has drifted
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Create a template to retire
      rackwright.openstack.deploy_templates:
        cloud: lab-system
        templates:
          CUSTOM_SITE_RETIRED: [{interface: bios, step: factory_reset, priority: 150, args: {}}]

    - name: Create a bare metal flavor
      rackwright.openstack.flavors:
        flavors:
          - name: bm.ht-off
            vcpus: 8
            ram: 8192
            extra_specs:
              resources:CUSTOM_COMPUTE_A: 1
              resources:VCPU: 0
              resources:MEMORY_MB: 0
              resources:DISK_GB: 0
              trait:CUSTOM_SITE_HT_OFF: required
