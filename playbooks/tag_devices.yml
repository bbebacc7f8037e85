---
- name: Tag the devices of libvirt domains
  hosts: "{{ device_tags_group | default('hypervisors') }}"
  gather_facts: false
  roles:
    - role: rackwright.openstack.device_tags
