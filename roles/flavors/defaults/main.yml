---
flavors_connection: {}
flavors_validation: strict
flavors_allow: []
flavors_ignore: []
flavors_replace: false
flavors_exact: false
flavors_prune: false
flavors_publish_metadefs: false
flavors_report_fit: false
