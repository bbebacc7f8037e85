---
title: rackwright.openstack
changes_file: changelog.yaml
changes_format: combined
changelog_nice_yaml: true
changelog_sort: version_reversed
notesdir: fragments
keep_fragments: false
prelude_section_name: release_summary
prelude_section_title: Summary
output:
  - {file: CHANGELOG.md, format: md}
sections:
  - [breaking_changes, Runs that used to pass and now fail]
  - [major_changes, Major changes]
  - [minor_changes, New]
  - [deprecated_features, Deprecated]
  - [removed_features, Removed]
  - [security_fixes, Security fixes]
  - [bugfixes, Fixes]
  - [known_issues, Known issues]
