---
aggregates_connection: {}
aggregates_ignore: []
aggregates_prune: false
aggregates_end_holds: false
aggregates_host_traits_prune: false
aggregates_host_traits_keep: []
