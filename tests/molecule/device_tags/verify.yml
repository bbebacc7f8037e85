---
- name: Verify
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ lookup('env', 'HOST_PYTHON', default=undef()) }}"
    folder: "{{ lookup('env', 'HYPERVISOR_FOLDER', default=undef()) }}"
  tasks:
    - name: Read the domain
      rackwright.openstack.device_metadata_info:
        uri: "{{ lookup('env', 'HYPERVISOR_URI', default=undef()) }}"
        domain: db1
      register: live

    - name: Read the config drive
      ansible.builtin.command:
        argv: [mtype, -i, "{{ folder }}/db1.img", "::/openstack/latest/meta_data.json"]
      register: drive
      changed_when: false

    - name: Compare both ways to the guest with the domain
      ansible.builtin.assert:
        that:
          - document.devices | map(attribute='tags') | list == [['db'], ['wan']]
          - drive.stdout | from_json == document
          - lookup('file', folder ~ '/' ~ document.uuid ~ '.json') | from_json == document
          - document | rackwright.openstack.device_metadata_findings == []
      vars:
        document: {uuid: "{{ live.domains[0].uuid }}", devices: "{{ live.domains[0].devices }}"}
