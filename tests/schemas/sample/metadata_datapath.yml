---
nova_metadata_host: nova.example.org
nova_metadata_port: 8775
log_level: info
reconciler: true
hosts:
  compute1:
    source: list
    ipv6: false
    next_hops: [{network_id: net1, ip: 10.0.0.2}]
    ports:
      - {id: port1, instance_id: server1, project_id: project1, mac: "fa:16:3e:00:00:01", ip: 10.0.0.5}
