---
fw_cfg: true
hosts:
  hypervisor1:
    config_drives: {db1: /var/lib/libvirt/images/db1.iso}
    domains:
      - name: db1
        state: present
        tags:
          - {target: vdb, tags: [data]}
          - {mac: "52:54:00:ab:cd:ef", tags: [wan], vlan: 7, vf_trusted: true}
