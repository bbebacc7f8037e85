from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  cloud:
    description:
      - The name of a cloud in C(clouds.yaml), or a mapping with the settings of one.
      - A mapping that has C(auth) stands alone, and takes nothing from C(clouds.yaml) or the C(OS_*) variables.
      - If unset, openstacksdk uses the C(OS_*) variables, or the only cloud that it knows.
    type: raw
  auth_type:
    description: The keystoneauth plugin to log in with.
    type: str
  auth:
    description: The settings of that plugin, such as C(auth_url), C(username) and C(password).
    type: dict
  region_name:
    description: The region to work in.
    type: str
  validate_certs:
    description: Whether to verify the cloud's certificates. If unset, the cloud's settings decide.
    type: bool
    aliases: [verify]
  ca_cert:
    description: The path of a CA bundle to verify them with.
    type: str
    aliases: [cacert]
  client_cert:
    description: The path of a client certificate.
    type: str
    aliases: [cert]
  client_key:
    description: The path of the client certificate's key.
    type: str
    aliases: [key]
  wait:
    description: Has no effect, since every call is finished when the task ends. Accepted for shared module defaults.
    type: bool
    default: true
  timeout:
    description: Seconds to wait for each answer when neither O(api_timeout) nor the cloud's settings say.
    type: int
    default: 180
  api_timeout:
    description: Seconds to wait for each answer.
    type: int
  interface:
    description: The kind of endpoint to use. If unset, the cloud's settings decide, and else it is V(public).
    type: str
    choices: [public, internal, admin]
    aliases: [endpoint_type]
  sdk_log_path:
    description: A file for the log of openstacksdk.
    type: path
  sdk_log_level:
    description: How much that log holds.
    type: str
    choices: [INFO, DEBUG]
    default: INFO
  concurrency:
    description: The most requests that are under way at once, from 1 to 32.
    type: int
    default: 4
  _files:
    description: Internal. The action plugin puts the files that it has read here.
    type: str
  _token_dir:
    description: Internal. The action plugin names the run's temporary folder here.
    type: str
notes:
  - Tasks that run on the controller share one token for each login. It lies in Ansible's private temporary folder,
    which is removed when the run ends.
  - A login, a read and a write that is safe to repeat are tried three times after a 429, 502, 503 or 504, or an answer
    that is lost, empty or of the wrong shape. Any other write is tried again only after a 429.
  - C(Retry-After) is obeyed, for up to 60 seconds in all and ten attempts a request. If it asks for more, the task
    fails at once.
requirements:
  - openstacksdk
"""
