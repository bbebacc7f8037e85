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

# Its empty list would withdraw every port.
- name: Refuse a host that Nova does not know
  ansible.builtin.fail:
    msg: "{{ _metadata_datapath_unknown | map(attribute='message') | join(' ') }} Set metadata_datapath_host."
  vars:
    _metadata_datapath_unknown: "{{ metadata_datapath_bound.findings | selectattr('code', 'eq', 'unknown-resource') | list }}"
  when: _metadata_datapath_unknown | length == metadata_datapath_bound.by_host | length
