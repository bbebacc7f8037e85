---
- name: Choose the cloud  # noqa: run-once[task]
  ansible.builtin.set_fact:
    one_time_use_scanned_cloud: "{{ _one_time_use_cloud_label }}"
  run_once: true

# It would take the devices of a like-named host for its own.
- name: Refuse a host of another cloud
  ansible.builtin.fail:
    msg: >-
      A run serves one cloud, and this host's cloud, region or auth_url is not that of the first host, so its devices
      are left alone. Give each cloud a play or a --limit of its own.
  when: _one_time_use_cloud_label != one_time_use_scanned_cloud
