---
# ansible-playbook flavors.yml --check --diff, and then without the two options. OS_CLOUD names the cloud.
- name: Offer a small flavor, and two with pinned CPUs
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the flavors, and write those that differ
      rackwright.openstack.flavors:
        profiles:
          pinned:
            hw:cpu_policy: dedicated
            hw:mem_page_size: large
        flavors:
          - {name: m1.small, vcpus: 1, ram: 2048, disk: 20}
          - {name: p1.small, vcpus: 2, ram: 4096, disk: 20, profiles: [pinned]}
          - name: p1.large
            vcpus: 8
            ram: 16384
            disk: 40
            profiles: [pinned]
            extra_specs:
              hw:numa_nodes: 2
