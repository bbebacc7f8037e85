---
# Errors are ignored along the way, so that one device does not stop the others. report.yml fails for them.
- name: Reclaim the devices
  module_defaults:
    group/rackwright.openstack.openstack: "{{ _one_time_use_cloud_options }}"
    rackwright.openstack.device_clean:
      profiles: "{{ one_time_use_profiles }}"
      erase: "{{ one_time_use_erase }}"
      adopt: "{{ one_time_use_adopt }}"
      host: "{{ one_time_use_host }}"
      records_dir: "{{ one_time_use_records_dir }}"
      root: "{{ one_time_use_root }}"
      concurrency: "{{ one_time_use_concurrency }}"
      ignore: "{{ _one_time_use_ignore }}"
  block:
    - name: Guard the whole pool, also the devices of hosts that cannot be reached
      ansible.builtin.import_tasks: pool.yml

    - name: Find the host's name in Placement
      ansible.builtin.import_tasks: name.yml

    - name: Take doubtful devices out of the pool, before any long cleaning
      ansible.builtin.import_tasks: vet.yml

    - name: Survey those that were just burned  # noqa: no-handler
      ansible.builtin.import_tasks: survey.yml
      when: one_time_use_burned is changed

    - name: Clean the burned devices
      rackwright.openstack.device_clean:
        devices: "{{ one_time_use_waiting }}"
      vars:
        # In check mode nothing was burned, so the survey still shows those devices free.
        one_time_use_to_be_burned: >-
          {{ one_time_use_survey.devices | selectattr('state', 'eq', 'free')
             | selectattr('uuid', 'in', one_time_use_burned.changes | default([]) | map(attribute='uuid') | list)
             | map('combine', {'state': 'burned'}) | list if ansible_check_mode else [] }}
        one_time_use_waiting: "{{ one_time_use_survey.devices | selectattr('state', 'eq', 'burned') | list + one_time_use_to_be_burned }}"
      become: "{{ one_time_use_become }}"
      register: one_time_use_cleaned
      ignore_errors: true
      when: one_time_use_waiting | length > 0 and _one_time_use_bad_holds | length == 0

    - name: Return the records, whatever fails later
      ansible.builtin.set_stats:
        data: >-
          {{ {'one_time_use_cleanings': one_time_use_cleaned.cleanings | default([])} | rackwright.openstack.job_artifacts }}

    - name: Release those that are proved clean
      rackwright.openstack.placement_reserved:
        inventories: "{{ one_time_use_cleaned.release }}"
        conflicts: warn
      delegate_to: "{{ one_time_use_controller }}"
      vars: {ansible_become: false}
      register: one_time_use_released
      ignore_errors: true
      when: one_time_use_cleaned.release | default([]) | length > 0

    - name: Record the releases on the host
      ansible.builtin.include_tasks: vet.yml
      when: one_time_use_released is changed and not ansible_check_mode

- name: Report
  ansible.builtin.import_tasks: report.yml
