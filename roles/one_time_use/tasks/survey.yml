---
- name: Survey the host's devices
  rackwright.openstack.one_time_devices_info:
    hosts: "{{ _one_time_use_names }}"
  delegate_to: "{{ one_time_use_controller }}"
  become: false
  register: one_time_use_surveyed

# A registered result would be lost when a later survey is skipped.
- name: Keep the survey
  ansible.builtin.set_fact:
    one_time_use_survey: "{{ one_time_use_surveyed }}"
