---
# Save as .github/workflows/site.yml, in a repository whose site is the folder "site".
name: Site
"on": [pull_request]
permissions:
  contents: read
env:
  COLLECTION: git+https://git.example.org/rackwright/openstack.git,main  # your copy, at a tag or a commit
  ANSIBLE_CALLBACK_RESULT_FORMAT: yaml

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - name: Install
        run: |
          pip install ansible-core
          ansible-galaxy collection install "$COLLECTION"
          pip install -r ~/.ansible/collections/ansible_collections/rackwright/openstack/meta/requirements.txt
      - name: Check the site, with no cloud
        run: ansible-playbook rackwright.openstack.check -e site=site -e report_junit=junit.xml -e report_html=check.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: check
          path: |
            junit.xml
            check.html

  plan:
    needs: check
    runs-on: ubuntu-latest  # or a runner of your own, if only that reaches the cloud
    environment: cloud  # holds the secret CLOUDS_YAML. Require a reviewer there: a pull request can edit this job
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - name: Install
        run: |
          pip install ansible-core
          ansible-galaxy collection install "$COLLECTION"
          pip install -r ~/.ansible/collections/ansible_collections/rackwright/openstack/meta/requirements.txt
      - name: Show what would change
        env:
          CLOUDS_YAML: ${{ secrets.CLOUDS_YAML }}
        run: |
          export OS_CLIENT_CONFIG_FILE="$RUNNER_TEMP/clouds.yaml"
          (umask 077 && printenv CLOUDS_YAML > "$OS_CLIENT_CONFIG_FILE")
          ansible-playbook rackwright.openstack.site -e site=site --check --diff -e report_html=plan.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: plan
          path: plan.html
