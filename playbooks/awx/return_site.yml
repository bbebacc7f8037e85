---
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
        folder: "{{ site | string | expanduser | realpath }}"
        paths: "{{ query('ansible.builtin.fileglob', folder ~ '/*.yml', folder ~ '/vars/*.yml') | sort }}"
