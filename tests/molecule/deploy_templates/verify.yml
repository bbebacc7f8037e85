---
- name: Verify
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Work out the plans
      rackwright.openstack.deploy_plan_info:
        baremetal_cloud: lab-system
      register: live

    - name: Compare them with the list
      ansible.builtin.assert:
        that:
          - live.findings == []
          - live.templates | map(attribute='name') | list == ['CUSTOM_SITE_HT_OFF']
          - live.flavors[0].plans[0].steps | map(attribute='source') | list == ['CUSTOM_SITE_HT_OFF', 'driver']
