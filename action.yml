name: boyscout
description: Fail a change that leaves code worse than it found it.
inputs:
  args:
    description: Options for `boyscout check`, separated by spaces. `--all-files` scores every file.
    default: --branch
  sarif:
    description: A file to write a SARIF report to, for code scanning.
    default: ""
  python-version:
    description: The Python that boyscout runs on. Later steps keep their own.
    default: "3.12"
runs:
  using: composite
  steps:
    - name: Look for a checkout
      id: workspace
      shell: bash
      run: test -e .git || echo "empty=true" >> "$GITHUB_OUTPUT"
    - uses: actions/checkout@v4
      if: steps.workspace.outputs.empty == 'true'
    - uses: actions/setup-python@v5
      id: python
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - name: Install boyscout
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # With -I, no module of the branch under review can stand in for venv or pip.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/boyscout"
        "$PYTHON" -I -m pip --python "$RUNNER_TEMP/boyscout" install --quiet "$GITHUB_ACTION_PATH"
    - name: Judge the change
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        SARIF: ${{ inputs.sarif }}
      run: |
        read -ra args <<< "${ARGS//$'\n'/ }"
        program="$RUNNER_TEMP/boyscout/bin/boyscout"
        test -e "$program" || program="$RUNNER_TEMP/boyscout/Scripts/boyscout.exe"
        "$program" check --format github --report "markdown=$GITHUB_STEP_SUMMARY" \
          ${SARIF:+--report "sarif=$SARIF"} "${args[@]}"
