---
# A host remembers a hold until a run names its provider in one_time_use_end_holds.
keep_holds: true

# As in nova.conf. They are not written: they let the check follow a flavor to its devices.
aliases:
  - {name: nvme, resource_class: CUSTOM_NVME}

hosts:
  example_nvme_hosts:
    device_spec:
      - {vendor_id: "144d", product_id: "a80a", resource_class: CUSTOM_NVME, one_time_use: true}
    # Nothing is erased without -e one_time_use_erase=true.
    profiles:
      - name: nvme
        resource_class: CUSTOM_NVME
        steps: [nvme_health, nvme_erase]
