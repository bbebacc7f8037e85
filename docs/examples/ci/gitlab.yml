---
# Save as .gitlab-ci.yml, in a repository whose site is the folder "site".
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
variables:
  COLLECTION: git+https://git.example.org/rackwright/openstack.git,main  # your copy, at a tag or a commit
  ANSIBLE_CALLBACK_RESULT_FORMAT: yaml

default:
  image: python:3.12
  before_script:
    - pip install ansible-core
    - ansible-galaxy collection install "$COLLECTION"
    - pip install -r ~/.ansible/collections/ansible_collections/rackwright/openstack/meta/requirements.txt

check:
  script:
    - ansible-playbook rackwright.openstack.check -e site=site -e report_junit=junit.xml -e report_html=check.html
  artifacts:
    when: always
    paths: [check.html]
    reports:
      junit: junit.xml

# CLOUDS_YAML is a variable of the type File. A merge request can edit this job, so mind who may open one.
plan:
  needs: [check]
  environment: {name: cloud, action: verify}
  script:
    - export OS_CLIENT_CONFIG_FILE="$CLOUDS_YAML"
    - ansible-playbook rackwright.openstack.site -e site=site --check --diff -e report_html=plan.html
  artifacts:
    when: always
    expose_as: plan
    paths: [plan.html]
