---
deploy_templates_connection: {}
deploy_templates_site_steps: []
deploy_templates_ignore: []
deploy_templates_prune: false
deploy_templates_force: false
deploy_templates_update_secrets: false
deploy_templates_node_traits: []
deploy_templates_node_traits_src: []
deploy_templates_report_plans: false
