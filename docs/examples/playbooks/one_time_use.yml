---
# ansible-playbook one_time_use.yml -i inventory -e openstack_deployment=packages
# OS_CLOUD names the cloud. No drive is erased until you add -e one_time_use_erase=true.
- name: Give each NVMe drive to one server at a time, and erase it in between
  hosts: compute
  gather_facts: false
  roles:
    - role: rackwright.openstack.one_time_use
      vars:
        # This becomes the host's whole [pci]device_spec, so list its other devices too. lspci -nn shows the IDs.
        one_time_use_device_spec:
          - {vendor_id: "8086", product_id: "0a54", resource_class: NVME, one_time_use: true}
        one_time_use_profiles:
          - name: drives
            resource_class: NVME
            steps:
              - {step: nvme_health, max_percent_used: 90}
              - {step: nvme_erase}
