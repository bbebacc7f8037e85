---
# Reclaims one-time-use devices soon after Nova lets go of them. The manual is docs/events.md.
- name: Reclaim one-time-use devices
  hosts: all
  execution_strategy: sequential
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
          event:
            survey: due

    # Actions run one at a time, so the notes made during a run are posted together when it ends, and cost one more.
    - name: Survey, clean and release
      condition: event.survey == "due"
      throttle:
        once_after: 1 second
        group_by_attributes:
          - event.survey
      action:
        run_playbook:
          name: rackwright.openstack.reclaim_devices
