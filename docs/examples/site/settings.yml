---
# Variables of the playbooks and roles. Nothing here can allow a loss, and -e wins over it.
flavors_allow: ["example:*"]  # extra specs of our own
deploy_templates_prune_pattern: ["CUSTOM_BM_CONFIG_*"]  # all that -e deploy_templates_prune=true may delete
batch_size: 25%
