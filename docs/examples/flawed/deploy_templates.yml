---
# Ironic's API stores both, and each fails only after the ramdisk has booted.
templates:
  - name: CUSTOM_RAID_MIRROR
    steps:
      - {interface: raid, step: create_configuration, priority: 90, args: {}}

  - name: CUSTOM_RAID_STRIPE
    steps:
      - interface: raid
        step: apply_configuration
        priority: 10
        args:
          raid_config:
            logical_disks: [{size_gb: MAX, raid_level: 0}]
