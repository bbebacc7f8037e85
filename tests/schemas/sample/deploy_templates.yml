---
templates:
  - name: CUSTOM_VMX_ON
    uuid: 0d6f2f0c-8a5e-4b53-9a39-2f7f3a1c9b10
    renamed_from: CUSTOM_VMX
    extra: {owner: ops}
    state: present
    steps:
      - {interface: bios, step: apply_configuration, priority: 150, args: {settings: [{name: Vmx, value: Enabled}]}}
