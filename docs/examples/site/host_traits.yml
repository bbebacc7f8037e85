---
- aggregate: fast-disks
  traits: [CUSTOM_LOCAL_SSD]
