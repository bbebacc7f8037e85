---
- name: Converge
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  roles:
    - role: rackwright.openstack.flavors
      flavors_cloud: lab
      flavors_profiles:
        pinned: {"hw:cpu_policy": dedicated}
      flavors_catalog:
        - {name: m1.grown, ram: 2048}
        - {name: m1.new, vcpus: 2, ram: 1024, profiles: [pinned], extra_specs: {"scs:cpu-type": dedicated-core}}
      flavors_allow: ["scs:*"]
      flavors_replace: true
      flavors_prune: true
      flavors_prune_pattern: ["m1.*"]
      flavors_publish_metadefs: true
      flavors_report_fit: true
