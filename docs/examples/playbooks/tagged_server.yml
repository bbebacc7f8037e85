---
# ansible-playbook tagged_server.yml -i inventory
# OS_CLOUD names the cloud. The flavor, image, key pair, volume and network exist, and the inventory reaches db1.
- name: Boot a server whose disk and NIC are tagged with their roles
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Boot db1 if it is missing, and attach what it lacks
      rackwright.openstack.server_devices:
        servers:
          - name: db1
            boot: {flavor: m1.small, image: debian-12, key_name: ops}
            volumes:
              - {volume: db1-data, tag: data}
            ports:
              - {network: management, tag: mgmt}

- name: Name the devices inside the guest by those tags
  hosts: db1
  gather_facts: false
  tasks:
    - name: Wait until the guest is up
      ansible.builtin.wait_for_connection:

    - name: Make /dev/disk/by-role/data and role-mgmt
      ansible.builtin.import_role:
        name: rackwright.openstack.guest_device_roles
      vars:
        guest_device_roles_required: [data, mgmt]

    - name: Show which disk it is today
      ansible.builtin.debug:
        msg: "{{ ansible_facts.device_roles.disks.data.path }} is {{ ansible_facts.device_roles.disks.data.device }}"
