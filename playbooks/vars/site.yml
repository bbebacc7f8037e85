---
site_folder: "{{ site | mandatory('Name the site folder with -e site=DIR.') | expanduser }}"
site_flavors: "{{ [site_folder ~ '/flavors.yml'] | select('exists') | list }}"
site_deploy_templates: "{{ [site_folder ~ '/deploy_templates.yml'] | select('exists') | list }}"
site_node_traits: "{{ [site_folder ~ '/node_traits.yml'] | select('exists') | list }}"
