---
- name: Converge
  hosts: compute
  gather_facts: false
  roles:
    - role: rackwright.openstack.one_time_use
      one_time_use_cloud: lab
      one_time_use_device_spec:
        - {vendor_id: "8086", product_id: "0a54", resource_class: NVME, one_time_use: true}
      one_time_use_nova_conf: "{{ one_time_use_root }}/nova.conf"
      one_time_use_restart_command: [mkdir, "{{ one_time_use_root }}/restarted-once"]
