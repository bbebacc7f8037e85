---
# Follows the playbook export, whose result it reads.
- name: Return an exported site, because a job's files are thrown away
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Return the text of each file by its name
      ansible.builtin.set_stats:
        data:
          exported_site: "{{ dict(paths | map('relpath', folder) | zip(query('ansible.builtin.file', *paths, rstrip=false))) }}"
        aggregate: false
      vars:
        folder: "{{ site | string | trim | expanduser | realpath }}"
        # Only what the export has written. Any other file may hold secrets, and the lookup would even decrypt it.
        kinds: "{{ exported.exported | map('replace', 'nodes', 'node_traits') | list }}"
        allow: "{{ [folder ~ '/vars/allow.yml'] | select('file') | list if 'flavors' in kinds else [] }}"
        created: "{{ exported.changes | default([]) | selectattr('action', 'eq', 'create') | map(attribute='name') | list }}"
        settings: "{{ [folder ~ '/settings.yml'] if 'settings.yml' in created else [] }}"
        paths: "{{ kinds | map('extract', folder | rackwright.openstack.site_files) | flatten + allow + settings }}"
      when: not ansible_check_mode  # the files are still the old ones
