---
- resource_class: baremetal-silver
  traits: [CUSTOM_RAID_MIRROR, CUSTOM_RAID_STRIPE]
