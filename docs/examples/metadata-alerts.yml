---
# Prometheus rules for the file that the metadata reconciler writes with the option metrics_file.
groups:
  - name: metadata-datapath
    rules:
      - alert: MetadataReconcilerDown
        expr: rackwright_metadata_reconciler_up == 0 or time() - rackwright_metadata_heartbeat_timestamp_seconds > 90
        for: 1m
        annotations:
          summary: The reconciler does not run, so guests fall back to the old path. Start rackwright-metadata.service.
      - alert: MetadataPassesFail
        expr: time() - rackwright_metadata_last_pass_timestamp_seconds > 90
        for: 5m
        annotations:
          summary: No pass succeeds, so the lease is not renewed. See journalctl -u rackwright-metadata.
      - alert: MetadataSteppedAside
        expr: rackwright_metadata_stepped_aside == 1
        for: 5m
        annotations:
          summary: OVN, Neutron's own datapath or a program on port 80 is in the way. The reconciler's log says which.
      - alert: MetadataPortsNotServed
        expr: rackwright_metadata_ports_not_served{reason!~"trunk-subport|port-not-ready"} > 0
        for: 15m
        annotations:
          summary: Ports take the old path. metadata_datapath_info names them.
      - alert: MetadataRequestsFail
        expr: rate(rackwright_metadata_haproxy_responses_total{code="5xx"}[5m]) > 0
        for: 10m
        annotations:
          summary: Guests get errors. Check Nova's metadata service.
