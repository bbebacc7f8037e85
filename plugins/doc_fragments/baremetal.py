from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  baremetal_cloud:
    description:
      - The login for Ironic, which needs system scope, as a name in C(clouds.yaml) or a mapping.
      - If unset, O(cloud) is used. If set, O(auth) and O(auth_type) do not apply to it.
    type: raw
"""

    STEPS = r"""
options:
  site_steps:
    description:
      - Deploy steps that the site's ramdisk or drivers add.
      - Each has C(interface) and C(step), and may have a default C(priority) and C(argsinfo), as in Ironic.
    type: list
    elements: dict
requirements:
  - jsonschema
  - os-traits
"""

    TEMPLATES = r"""
options:
  templates:
    description:
      - The templates, as a list or a mapping by name.
      - A template has C(name) or C(uuid), and may have C(steps), C(steps_src), C(extra), C(renamed_from) and C(state).
      - A step has C(interface), C(step), C(priority) and C(args).
    type: raw
  src:
    description:
      - YAML or JSON files on the controller that hold templates. They are joined with O(templates).
      - Files are not templated. They may be encrypted with Ansible Vault.
    type: list
    elements: str
"""
