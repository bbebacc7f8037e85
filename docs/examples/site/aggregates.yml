---
aggregates:
  - name: fast-disks
    hosts: ["compute*"]
    metadata:
      ssd: "true"  # for a flavor's aggregate_instance_extra_specs:ssd
