---
nova_metadata_host: 127.0.0.1
# Stand-ins for the metadata addresses. A real site leaves these two out.
service_ip: 192.0.2.254
service_ip6: fe80::5:254
