---
- name: Converge
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  roles:
    - role: rackwright.openstack.aggregates
      aggregates_cloud: lab
      aggregates_list:
        - {name: rack1, availability_zone: east, hosts: [compute1]}
      aggregates_prune: true
      aggregates_prune_pattern: ["rack*"]
      aggregates_host_traits:
        - {aggregate: rack1, traits: [CUSTOM_RACK_1]}
