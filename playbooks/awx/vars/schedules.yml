---
controller_schedules:
  - name: rackwright reclaim_devices
    description: Burn doubtful devices and, if erasing is allowed, clean and release the burned ones
    organization: "{{ rackwright_organization }}"
    unified_job_template: rackwright reclaim_devices
    rrule: DTSTART:20260101T000000Z RRULE:FREQ=MINUTELY;INTERVAL={{ rackwright_reclaim_minutes | int }}
    extra_data:
      one_time_use_erase: "{{ 'true' if rackwright_reclaim_erases | bool else 'false' }}"
