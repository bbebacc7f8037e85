---
controller_workflows:
  - name: rackwright check, approve, apply
    description: Check a site, show what would change, wait for approval, and apply it
    organization: "{{ rackwright_organization }}"
    survey_enabled: true
    survey_spec:
      name: ""
      description: ""
      spec: "{{ rackwright_site_questions }}"
    simplified_workflow_nodes:
      - identifier: check
        unified_job_template: rackwright check
        lookup_organization: "{{ rackwright_organization }}"
        success_nodes: [preview]
      - identifier: preview
        unified_job_template: rackwright site
        lookup_organization: "{{ rackwright_organization }}"
        job_type: check
        success_nodes: [approve]
      - identifier: approve
        approval_node:
          name: Apply the site?
          description: >-
            Open the job of the node "preview". Its output ends with every change, losses first, and its artifact
            report_review holds the same.
          timeout: 86400
        success_nodes: [apply]
      - identifier: apply
        unified_job_template: rackwright site
        lookup_organization: "{{ rackwright_organization }}"
