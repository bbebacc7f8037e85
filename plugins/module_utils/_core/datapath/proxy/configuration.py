"""haproxy's configuration. It holds no port and no secret, so neither needs a reload."""

from __future__ import annotations

import sys
from functools import partial
from typing import NamedTuple

from ...errors import MissingLibraryError
from ..model import SERVICE_PORT, Provider, ProxySettings, as_fixed_ip, with_port

# Relative to the folder that haproxy starts in. So no folder's name has to be quoted, or to fit a socket address.
CONFIG_FILE = "haproxy.cfg"
MAP_FILE = "haproxy.map"
CLIENT_FILE = "haproxy-client.pem"
CONTROL_SOCKET = "haproxy.sock"
# All of the system's CAs in one file, as haproxy before 2.6 needs them: on Debian and Ubuntu, Red Hat, and SUSE.
SYSTEM_CAS = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem")

_TEMPLATE = """\
# The metadata proxy, from rackwright.openstack. Start it with: haproxy -C FOLDER -f haproxy.cfg
global
    user {{ proxy.user }}
    group {{ proxy.group }}
    maxconn {{ proxy.maxconn }}
    nbthread {{ proxy.threads }}
{% if not shares_port %}
    noreuseport
{% endif %}
    hard-stop-after {{ (timeouts.http_request + 4 * timeouts.connect + timeouts.server) | time }}
    stats socket unix@{{ control_socket }} mode 600 level admin expose-fd listeners
{% if proxy.log_target %}
    log {{ proxy.log_target | word }} {{ proxy.log_facility }} {{ proxy.log_level }}
    log-tag metadata-proxy
{% endif %}

defaults
    mode http
    timeout connect {{ timeouts.connect | time }}
    timeout client {{ timeouts.client | time }}
    timeout server {{ timeouts.server | time }}
    timeout http-request {{ timeouts.http_request | time }}
{% if proxy.log_target %}
    log global
{% endif %}

frontend guests
    bind {{ provider.gateway }}:{{ port }} interface {{ provider.tap }}
{% if provider.service_ip6 %}
    # Without v6only a reload would not take over this listener, and would drop the connections that wait on it.
    bind {{ provider.gateway6 }}:{{ port }} interface {{ provider.tap }} v6only
{% endif %}
    option disable-h2-upgrade
    option http-buffer-request
{{ since("2.4" if has_backport else "2.6", "    option idle-close-on-response") -}}
{% if proxy.log_target %}
    option dontlognull
    option log-separate-errors
    log-format "%ci %[var(sess.instance)] %ST %B %Ta %ts %{+Q}r"
{% endif %}

    # A line of the map is: META_IP instance|project|signature|fixed_ip
    tcp-request connection reject unless { {{ lookup }} -m found }
    stick-table type string len 65 size 100k expire 20s store conn_cur,http_req_rate(10s)
    tcp-request connection track-sc0 {{ lookup }},field(1,|)
{% if proxy.guest_maxconn %}
    tcp-request connection reject if { sc0_conn_cur gt {{ proxy.guest_maxconn }} }
{% endif %}
    tcp-request session set-var(sess.instance) {{ lookup }},field(1,|)

    # A connection serves only while its address belongs to the instance that opened it.
    acl same_instance {{ lookup }},field(1,|),strcmp(sess.instance) eq 0
    http-request set-var(txn.identity) {{ lookup }}
    http-request deny deny_status 503 unless same_instance
    http-response deny deny_status 503 unless same_instance
{% if proxy.guest_request_limit %}
    http-request deny deny_status 429 if { sc0_http_req_rate gt {{ proxy.guest_request_limit }} }
{% endif %}

    # No tunnel, and no header of the guest's that Nova or a proxy before it might believe. WSGI reads _ as -.
    http-request deny deny_status 405 unless { method GET HEAD POST }
    http-request del-header Upgrade
    http-request del-header Connection
    http-request del-header Forwarded
    http-request del-header X- -m beg
    http-request del-header _ -m sub
    http-request set-header Host {{ proxy.host_header }}
    http-request set-header X-Instance-ID %[var(txn.identity),field(1,|)]
    http-request set-header X-Tenant-ID %[var(txn.identity),field(2,|)]
    http-request set-header X-Instance-ID-Signature %[var(txn.identity),field(3,|)]
    http-request set-header X-Forwarded-For %[var(txn.identity),field(4,|)]
    default_backend nova

backend nova
    # Guests never share a connection, so none can get an answer that was meant for another.
    http-reuse never
    retries 3
    option tcp-smart-connect
{% macro secured(ca) %} ssl
    {%- if tls.verify %} verify required ca-file {{ (tls.ca or ca) | word }} verifyhost {{ tls.name }}
    {%- else %} verify none{% endif %}
    {%- if tls.sni %} sni str({{ tls.sni }}){% endif %}
    {%- if tls.cert %} crt {{ (client_file if tls.key else tls.cert) | word }}{% endif %}
{% endmacro %}
{% macro servers(more="") %}
{% if address %}
    server nova {{ address }}{{ more }}
{%- else %}
    # The first follows DNS. The second keeps what the name meant at the start, for when DNS has no answer.
    server nova {{ proxy.authority }} init-addr none resolvers system resolve-prefer ipv4{{ more }}
    server nova-at-start {{ proxy.authority }} init-addr libc,none backup{{ more }}
{%- endif %}
{% endmacro %}
{% if tls %}
{% if tls.key %}
    # {{ client_file }} is {{ tls.cert | word }} followed by {{ tls.key | word }}
{% endif %}
{# 2.4 has no @system-ca, and may not send a client certificate that it has from default-server. #}
{{ since("2.6", "    default-server" ~ secured("@system-ca") ~ "\\n" ~ servers(), servers(secured(system_cas))) -}}
{% else %}
{{ servers() }}
{% endif %}
{% if not address %}

resolvers system
    parse-resolv-conf
    timeout resolve 5s
{% endif %}
"""


class Installed(NamedTuple):
    """A host's haproxy. Without a version, the configuration lets haproxy itself choose between the forms."""

    version: tuple[int, ...] = ()
    system_cas: str = SYSTEM_CAS[0]
    has_backport: bool = False  # of idle-close-on-response, which came in 2.6 and went into some 2.4 and 2.5
    # Neutron's agent wires no port while its own haproxy cannot bind *:80. Ours, on one address and device, still gets
    # all its requests. Only where we start haproxy, since we then make sure that no second one has that address.
    shares_port: bool = False


def render(
    proxy: ProxySettings,
    provider: Provider,
    installed: Installed,
    address: str | None = None,
    map_file: str = MAP_FILE,
) -> str:
    """`address` is that of Nova's host name, if it does not come from DNS."""
    try:
        import jinja2
    except ImportError:
        raise MissingLibraryError("Jinja2", sys.executable) from None
    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters.update(word=_word, time=_time)
    address = address or as_fixed_ip(proxy.host)
    return environment.from_string(_TEMPLATE).render(
        proxy=proxy,
        tls=proxy.tls,
        timeouts=proxy.timeouts,
        provider=provider,
        port=SERVICE_PORT,
        lookup=f"src,map_str({map_file})",  # map_ip would take 2002:6464:a:: for 100.100.0.10
        address=address and with_port(address, proxy.port),
        since=partial(_since, installed.version),
        system_cas=installed.system_cas,
        has_backport=installed.has_backport,
        shares_port=installed.shares_port,
        client_file=CLIENT_FILE,
        control_socket=CONTROL_SOCKET,
    )


def _since(version: tuple[int, ...], first: str, line: str, older: str = "") -> str:
    if version:
        lines = [line if version >= tuple(map(int, first.split("."))) else older]
    else:
        lines = [f".if version_atleast({first})", line, older and ".else", older, ".endif"]
    return "".join(f"{one}\n" for one in lines if one)


def _word(text: str) -> str:
    return text if all(character.isalnum() or character in "/._-:@" for character in text) else f"'{text}'"


def _time(milliseconds: int) -> str:
    return f"{milliseconds}ms" if milliseconds % 1000 else f"{milliseconds // 1000}s"
