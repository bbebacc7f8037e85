---
# ansible-playbook deploy_templates.yml -e baremetal_cloud=mycloud-system
# OS_CLOUD names the cloud. baremetal_cloud is its login with system scope, which Ironic wants for templates.
- name: Offer whole machines with hyper-threading turned off
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Say what Ironic does to such a machine
      rackwright.openstack.deploy_templates:
        baremetal_cloud: "{{ baremetal_cloud }}"
        templates:
          - name: CUSTOM_HYPERTHREADING_OFF
            steps:
              - interface: bios
                step: apply_configuration
                priority: 150
                args:
                  settings: [{name: LogicalProc, value: Disabled}]  # Dell's name for it

    - name: Say which nodes can do it
      rackwright.openstack.node_traits:
        cloud: "{{ baremetal_cloud }}"
        resource_class: COMPUTE_A
        traits: [CUSTOM_HYPERTHREADING_OFF]

    - name: Let users ask for it
      rackwright.openstack.flavors:
        flavors:
          - name: bm.no-ht
            vcpus: 32
            ram: 131072
            disk: 400
            extra_specs:
              trait:CUSTOM_HYPERTHREADING_OFF: required
              resources:CUSTOM_COMPUTE_A: 1  # one whole node, and so no share of one
              resources:VCPU: 0
              resources:MEMORY_MB: 0
              resources:DISK_GB: 0
