---
- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Compare the devices that are not burned with the host's records
  rackwright.openstack.device_clean:
    devices: "{{ one_time_use_survey.devices | rejectattr('state', 'eq', 'burned') | list }}"
  become: "{{ one_time_use_become }}"
  register: one_time_use_vetted
  ignore_errors: true
  when: one_time_use_survey.devices | length > 0

- name: Burn those that are exposed, on hold, or not proved clean
  rackwright.openstack.placement_reserved:
    inventories: "{{ one_time_use_survey.burn + one_time_use_vetted.burn | default([]) }}"
    conflicts: warn
  delegate_to: "{{ one_time_use_controller }}"
  vars: {ansible_become: false}
  register: one_time_use_burned
  ignore_errors: true
  when: (one_time_use_survey.burn + one_time_use_vetted.burn | default([])) | length > 0

- name: Keep the results
  ansible.builtin.set_fact:
    one_time_use_results: "{{ one_time_use_results + [one_time_use_survey, one_time_use_vetted, one_time_use_burned] }}"
