---
- name: Read the host's NUMA cells and PCI devices
  rackwright.openstack.compute_host_info:
  module_defaults:
    rackwright.openstack.compute_host_info: "{{ lookup('rackwright.openstack.playbook_options', 'compute_host_info') }}"
  become: "{{ lookup('rackwright.openstack.playbook_options', 'become', role='one_time_use') }}"
  register: audited_hardware
  # What depends on a host that was not read is reported as unchecked.
  ignore_unreachable: true
  failed_when: false
  when: audited_datapath | default({}) is not unreachable
