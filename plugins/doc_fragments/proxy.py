from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  nova_metadata_host:
    description: The IP address or full host name of Nova's metadata service.
    type: str
    default: 127.0.0.1
  nova_metadata_port:
    description: The port of Nova's metadata service.
    type: int
    default: 8775
  nova_metadata_protocol:
    description: How haproxy speaks to Nova.
    type: str
    choices: [http, https]
    default: http
  metadata_proxy_shared_secret:
    description: The value of this name in the C([neutron]) section of nova.conf. The proxy does not run without it.
    type: str
  auth_ca_cert:
    description: The PEM file, on the host, of the CA that signed Nova's certificate. If unset, the system's CAs.
    type: str
  nova_metadata_insecure:
    description: Do not check Nova's certificate.
    type: bool
    default: false
  nova_certificate_name:
    description:
      - The name that Nova's certificate must have. If unset, O(nova_metadata_host).
      - haproxy does not look at the IP addresses in a certificate, so set this when the host is an address.
    type: str
  nova_client_cert:
    description: The PEM file, on the host, of the certificate that haproxy shows to Nova.
    type: str
  nova_client_priv_key:
    description: The PEM file of its key, without a passphrase. If unset, the key is in O(nova_client_cert).
    type: str
  haproxy_user:
    description: The user that haproxy runs as, once it listens.
    type: str
    default: haproxy
  haproxy_group:
    description: The group that haproxy runs as.
    type: str
    default: haproxy
  log_target:
    description: The path of a syslog socket, an IP address with a UDP port (V(192.0.2.9:514)), or V(none).
    type: str
    default: /dev/log
  log_facility:
    description: The syslog facility, V(daemon), V(user), or V(local0) to V(local7).
    type: str
    default: local0
  log_level:
    description: V(info) logs every request. V(err) logs those that failed or were refused.
    type: str
    choices: [err, warning, notice, info, debug]
    default: info
  maxconn:
    description: The most connections from all guests together. haproxy needs twice as many open files.
    type: int
    default: 4096
  nbthread:
    description: The number of haproxy's threads, from 1 to 16, however many CPUs the host has.
    type: int
    default: 1
  timeout_connect:
    description: How long a connection to Nova may take. Each timeout is in seconds, or ends in V(ms), V(s) or V(m).
    type: str
    default: 10s
  timeout_client:
    description: How long a guest may stall while it sends or reads a body.
    type: str
    default: 30s
  timeout_server:
    description: How long Nova may take to answer. Raise it for slow dynamic vendordata.
    type: str
    default: 60s
  timeout_http_request:
    description: How long a guest may take to send a request, and how long an idle connection is kept.
    type: str
    default: 10s
  guest_maxconn:
    description: The most connections of one instance, over all its ports and both families. V(0) is no limit.
    type: int
    default: 32
  guest_request_limit:
    description: The most requests of one instance in 10 seconds. Further ones get status 429. V(0) is no limit.
    type: int
    default: 300
"""
