---
aliases:
  - {name: nvme, resource_class: CUSTOM_NVME}
  - {name: a100, vendor_id: "10de", product_id: "20b5"}

device_spec:
  - {vendor_id: "144d", product_id: "a80a", resource_class: CUSTOM_NVME, one_time_use: true}
  - {vendor_id: "10de", product_id: "20b5", resource_class: CUSTOM_GPU, one_time_use: true}

profiles:
  - {name: nvme, resource_class: CUSTOM_NVME, steps: [nvme_erase]}
