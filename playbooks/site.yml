---
- name: Apply a site to a cloud
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  roles:
    - role: rackwright.openstack.flavors
      flavors_src: "{{ site | mandatory('Name the site folder with -e site=DIR.') }}/flavors.yml"
      flavors_cloud: "{{ cloud | default('') }}"
      tags: [flavors]
