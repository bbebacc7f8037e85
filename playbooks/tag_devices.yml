---
- name: Tag the devices of libvirt domains
  hosts: "{{ device_tags_group | default('hypervisors', true) }}"
  serial: "{{ batch_size | default('100%', true) }}"
  gather_facts: false
  roles:
    - role: rackwright.openstack.device_tags
