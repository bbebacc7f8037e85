---
- name: Count the host as unhealthy until it has been checked
  ansible.builtin.set_stats:
    data: >-
      {{ {'metadata_datapath_health': {inventory_hostname: {'healthy': false, 'served': 0, 'findings': []} } }
         | rackwright.openstack.job_artifacts }}
  when: _metadata_datapath_present

- name: Refuse a mistyped variable, and a path that a unit file would misread
  rackwright.openstack.role_check:
    role: metadata_datapath
    ignore: "{{ _metadata_datapath_ignore }}"

- name: Read the host's ports from Neutron
  ansible.builtin.include_tasks: neutron.yml
  when: _metadata_datapath_present and metadata_datapath_source == 'neutron'

- name: Work on the host
  become: "{{ metadata_datapath_become | bool }}"
  block:
    # A bad port must not keep the reconciler from starting, or the good ones would lose their lease.
    - name: Converge the datapath
      rackwright.openstack.metadata_datapath:
        state: "{{ metadata_datapath_state }}"
        state_dir: "{{ metadata_datapath_state_dir }}"
        lease: "{{ metadata_datapath_lease if _metadata_datapath_resident else 0 }}"
        ports: >-
          {{ omit if metadata_datapath_source == 'host' or not _metadata_datapath_present
             else metadata_datapath_ports if metadata_datapath_source == 'list' else _metadata_datapath_bound_ports }}
      module_defaults:
        rackwright.openstack.metadata_datapath: "{{ _metadata_datapath_options }}"
      register: metadata_datapath_converged
      failed_when: metadata_datapath_converged.ports is not defined

    - name: Install or remove the reconciler
      ansible.builtin.include_tasks: "{{ 'install.yml' if _metadata_datapath_resident else 'uninstall.yml' }}"

    - name: Check the host
      ansible.builtin.include_tasks: report.yml
      when: _metadata_datapath_present
