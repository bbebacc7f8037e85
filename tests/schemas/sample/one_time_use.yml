---
keep_holds: true
hold: ["compute1_0000:81:00.0"]
aliases:
  - {name: nvme, resource_class: CUSTOM_NVME, device_type: type-PCI, numa_policy: preferred}
hosts:
  compute1:
    device_spec:
      - {vendor_id: "144d", product_id: "a80a", resource_class: CUSTOM_NVME, one_time_use: true, managed: true}
    profiles:
      - name: nvme
        resource_class: CUSTOM_NVME
        pci_id: "144d:a80a"
        steps:
          - pci_reset
          - {step: nvme_health, max_percent_used: 90, max_media_errors: 0, ignore_warnings: [temperature]}
          - {step: nvme_erase, read_back: full, block_size: 4096, keep_layout: false, timeout: 600}
          - {step: command, argv: [/usr/local/sbin/flash], driver: nvme}
          - {step: verify, argv: [/usr/local/sbin/inspect], timeout: 60}
