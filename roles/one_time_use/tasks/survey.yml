---
- name: Survey the host's devices
  rackwright.openstack.one_time_devices_info:
    hosts: "{{ _one_time_use_names }}"
  delegate_to: "{{ one_time_use_controller }}"
  vars: {ansible_become: false}  # the keyword would lose to a variable of the group all
  register: one_time_use_surveyed
  failed_when: one_time_use_surveyed.devices is not defined  # a hold that matches nothing must not stop the burning

# A registered result would be lost when a later survey is skipped.
- name: Keep the survey
  ansible.builtin.set_fact:
    one_time_use_survey: "{{ one_time_use_surveyed }}"
