---
- name: Converge
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ lookup('env', 'HOST_PYTHON', default=undef()) }}"
    folder: "{{ lookup('env', 'HYPERVISOR_FOLDER', default=undef()) }}"
  roles:
    - role: rackwright.openstack.device_tags
      device_tags_uri: "{{ lookup('env', 'HYPERVISOR_URI', default=undef()) }}"
      device_tags_become: false
      device_tags_domains:
        - name: db1
          tags:
            - {target: vdb, tag: db}
            - {mac: "52:54:00:aa:00:01", tag: wan}
      device_tags_fw_cfg: true
      device_tags_fw_cfg_dir: "{{ folder }}"
      device_tags_config_drives: {db1: "{{ folder }}/db1.img"}
      device_tags_config_drive_format: vfat
