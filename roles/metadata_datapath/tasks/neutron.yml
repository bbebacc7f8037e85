---
- name: Ask the host for its name
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", platform]
  when: not metadata_datapath_host

- name: List the ports that are bound to the host
  rackwright.openstack.metadata_ports_info:
    hosts: "{{ [metadata_datapath_host] if metadata_datapath_host else [ansible_facts.nodename, ansible_facts.fqdn] | unique }}"
  module_defaults:
    rackwright.openstack.metadata_ports_info: "{{ _metadata_datapath_cloud_options }}"
  delegate_to: "{{ metadata_datapath_controller }}"
  vars: {ansible_become: false}  # the keyword would lose to a variable of the group all
  register: metadata_datapath_bound
