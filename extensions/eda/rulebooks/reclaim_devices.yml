---
# Reclaims one-time-use devices soon after Nova lets go of them. The manual is docs/events.md.
- name: Listen to Nova
  hosts: all
  sources:
    - name: nova
      rackwright.openstack.nova_notifications:
        # ansible-rulebook reads a template's result as Python. Without pprint, the password 1_000 is a number.
        hosts: "{{ rabbitmq_hosts | default(none) | pprint }}"
        username: "{{ rabbitmq_username | default(none) | pprint }}"
        password: "{{ rabbitmq_password | default(none) | pprint }}"
        virtual_host: "{{ rabbitmq_virtual_host | default(none) | pprint }}"
        exchange: "{{ rabbitmq_exchange | default(none) | pprint }}"
        topics: "{{ rabbitmq_topics | default(none) | pprint }}"
        tls: "{{ rabbitmq_tls | default(none) | pprint }}"
        ca_file: "{{ rabbitmq_ca_file | default(none) | pprint }}"
        cert_file: "{{ rabbitmq_cert_file | default(none) | pprint }}"
        key_file: "{{ rabbitmq_key_file | default(none) | pprint }}"
        event_types:
          - instance.delete.end
          - instance.live_migration_post.end
          - instance.resize_confirm.end
          - instance.resize_revert.end
          - instance.shelve_offload.end
          - compute.instance.delete.end
          - compute.instance.force_delete.end
          - compute.instance.live_migration._post.end
          - compute.instance.resize.confirm.end
          - compute.instance.resize.revert.end
          - compute.instance.shelve_offload.end
  rules:
    # Any event counts, source.connected too. The wait gathers a burst, and gives Nova time in the cases
    # where it notifies first and frees the allocation afterwards.
    - name: Note that a device may be free
      condition: event.nova.event_type is defined
      throttle:
        once_after: 5 seconds
        group_by_attributes:
          - event.meta.source.name
      action:
        post_event:
          ruleset: Reclaim one-time-use devices
          event:
            scan: wanted

# A ruleset of its own, because one with over ten actions waiting stops reading its source and keeps a CPU core busy.
- name: Reclaim one-time-use devices
  hosts: all
  execution_strategy: sequential
  sources:
    - name: idle  # a ruleset needs a source, and ends with it
      eda.builtin.range:
        limit: 1
        delay: 1000000000
  rules:
    # Actions run one at a time, so all that are asked for during a run are posted together when it ends.
    - name: Wait for the end of any run
      condition: event.scan == "wanted"
      action:
        post_event:
          event:
            scan: due

    - name: Scan, clean and release
      condition: event.scan == "due"
      throttle:
        once_after: 1 second
        group_by_attributes:
          - event.scan
      action:
        run_playbook:
          name: rackwright.openstack.reclaim_devices
