---
- name: Refuse a mistyped variable
  rackwright.openstack.role_check:
    role: flavors
    ignore: "{{ flavors_ignore or [] }}"

- name: Manage the flavors
  module_defaults:
    group/rackwright.openstack.openstack: "{{ lookup('rackwright.openstack.role_connection', 'flavors') }}"
  block:
    - name: Check and apply the catalog
      rackwright.openstack.flavors:
        # Not default(omit): a mistyped variable inside these must fail, or prune would delete what they name.
        flavors: "{{ flavors_catalog if query('varnames', '^flavors_catalog$') else omit }}"
        src: "{{ flavors_src if query('varnames', '^flavors_src$') else omit }}"
        prune_pattern: "{{ flavors_prune_pattern if query('varnames', '^flavors_prune_pattern$') else omit }}"
        profiles: "{{ flavors_profiles | default(omit) }}"
        validation: "{{ flavors_validation }}"
        allow: "{{ flavors_allow or [] }}"
        ignore: "{{ flavors_ignore or [] }}"
        release: "{{ openstack_release | default(omit) }}"
        definitions: "{{ flavors_definitions | default(omit) }}"
        definitions_src: "{{ flavors_definitions_src | default(omit) }}"
        image_properties: "{{ flavors_image_properties | default(omit) }}"
        replace: "{{ flavors_replace }}"
        exact: "{{ flavors_exact }}"
        prune: "{{ flavors_prune }}"
        backup_dir: "{{ flavors_backup_dir | default(omit, true) }}"
      register: flavors_result

    - name: Show what the catalog does not state, and only flavors_exact would remove
      ansible.builtin.debug:
        msg: "{{ flavors_result.unmanaged | map(attribute='message') | list }}"
      when: flavors_result.unmanaged != []

    - name: Publish the extra specs to Glance
      rackwright.openstack.metadefs:
        definitions: "{{ flavors_definitions | default(omit) }}"
        definitions_src: "{{ flavors_definitions_src | default(omit) }}"
        ignore: "{{ flavors_ignore or [] }}"
        release: "{{ openstack_release | default(omit) }}"
      when: flavors_publish_metadefs | bool

    - name: Ask Placement which hosts can take each flavor
      rackwright.openstack.flavor_fit_info:
        ignore: "{{ flavors_ignore or [] }}"
        release: "{{ openstack_release | default(omit) }}"
      register: flavors_fit
      when: flavors_report_fit | bool

    - name: Show the flavors that no host can take
      ansible.builtin.debug:
        msg: "{{ flavors_fit.findings | rackwright.openstack.findings_report | rackwright.openstack.readable }}"
      when: flavors_report_fit | bool
  always:
    - name: Return the changes
      ansible.builtin.set_stats:
        data:
          flavors_changes: "{{ flavors_result.changes | default([]) }}"
        aggregate: false
