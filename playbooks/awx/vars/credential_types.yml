---
# Secrets go into files. As variables they would be read as templates, and would show wherever hostvars does.
controller_credential_types:
  - name: Ironic system scope
    description: A system-scoped OpenStack login, for use beside an OpenStack credential
    kind: cloud
    inputs:
      fields:
        - {id: auth_url, type: string, label: Authentication URL}
        - {id: username, type: string, label: User name}
        - {id: password, type: string, label: Password, secret: true}
        - {id: user_domain, type: string, label: Domain of the user, help_text: "If blank, Default"}
        - {id: region, type: string, label: Region}
        # Not "verify": AWX injects false for a box that was never touched.
        - {id: insecure, type: boolean, label: Do not verify certificates}
      required: [auth_url, username, password]
    # AWX's own credential has OS_CLIENT_CONFIG_FILE. openstacksdk merges the secure file into that one, and
    # with two clouds it no longer picks AWX's by itself.
    injectors:
      file:
        template: !unsafe |
          clouds:
            ironic-system:
              auth:
                auth_url: {{ auth_url | tojson }}
                username: {{ username | tojson }}
                password: {{ password | tojson }}
                user_domain_name: {{ user_domain | default('Default', true) | tojson }}
                system_scope: all
              regions: {{ ([region] if region | default('') else []) | tojson }}
              verify: {{ 'false' if insecure else 'true' }}
      env:
        OS_CLIENT_SECURE_FILE: !unsafe "{{ tower.filename }}"
        OS_CLOUD: devstack
      extra_vars:
        baremetal_cloud: ironic-system

  - name: Nova metadata secret
    description: The value of metadata_proxy_shared_secret in the [neutron] section of nova.conf
    kind: cloud
    inputs:
      fields:
        - {id: secret, type: string, label: Shared secret, secret: true}
      required: [secret]
    injectors:
      file:
        template: !unsafe "{{ secret }}"
      extra_vars:
        metadata_datapath_secret_file: !unsafe "{{ tower.filename }}"
