---
- name: Refuse a mistyped variable
  rackwright.openstack.role_check:
    role: aggregates
    ignore: "{{ aggregates_ignore or [] }}"

- name: Manage the aggregates and the traits of the hosts
  module_defaults:
    group/rackwright.openstack.openstack: "{{ lookup('rackwright.openstack.role_connection', 'aggregates') }}"
  vars:
    # Not default(omit): a mistyped variable inside these must fail, or prune would delete what they name.
    _aggregates_given: "{{ query('varnames', '^aggregates_') }}"
    _aggregates_has_traits: >-
      {{ 'aggregates_host_traits' in _aggregates_given
         or ('aggregates_host_traits_src' in _aggregates_given and aggregates_host_traits_src != []) }}
  block:
    # First, so that a host is isolated before its new trait draws servers to it.
    - name: Check and apply the aggregates
      rackwright.openstack.aggregates:
        aggregates: "{{ aggregates_list if 'aggregates_list' in _aggregates_given else omit }}"
        src: "{{ aggregates_src if 'aggregates_src' in _aggregates_given else omit }}"
        prune_pattern: "{{ aggregates_prune_pattern if 'aggregates_prune_pattern' in _aggregates_given else omit }}"
        prune: "{{ aggregates_prune }}"
        hold_aggregates: >-
          {{ groups.all | map('extract', hostvars, 'one_time_use_hold_aggregates') | select('defined')
             | flatten + [one_time_use_hold_aggregates | default([])] | flatten }}
        end_holds: "{{ aggregates_end_holds }}"
        ignore: "{{ aggregates_ignore or [] }}"
      register: aggregates_result
      when: >-
        'aggregates_list' in _aggregates_given or ('aggregates_src' in _aggregates_given and aggregates_src != [])
        or not _aggregates_has_traits | bool

    - name: Check and apply the traits of the hosts
      rackwright.openstack.host_traits:
        assignments: "{{ aggregates_host_traits if 'aggregates_host_traits' in _aggregates_given else omit }}"
        src: "{{ aggregates_host_traits_src if 'aggregates_host_traits_src' in _aggregates_given else omit }}"
        prune_pattern: >-
          {{ aggregates_host_traits_prune_pattern if 'aggregates_host_traits_prune_pattern' in _aggregates_given else omit }}
        prune: "{{ aggregates_host_traits_prune }}"
        keep: "{{ aggregates_host_traits_keep or [] }}"
        planned_aggregates: "{{ aggregates_result.aggregates | default(omit) if ansible_check_mode else omit }}"
        ignore: "{{ aggregates_ignore or [] }}"
      register: aggregates_trait_result
      when: _aggregates_has_traits | bool
  always:
    - name: Return the changes
      ansible.builtin.set_stats:
        data:
          aggregates_changes: "{{ aggregates_result.changes | default([]) }}"
          aggregates_trait_changes: "{{ aggregates_trait_result.changes | default([]) }}"
        aggregate: false
