---
hosts:
  example-hypervisor:
    fw_cfg: true
    domains:
      - name: db1
        tags:
          - {target: vdb, tag: data}
          - {mac: "52:54:00:12:34:56", tag: replication}
