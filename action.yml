name: assay
description: Check an OpenCode plugin on real, pinned hosts, and keep the evidence.
branding:
  icon: check-circle
  color: green

inputs:
  args:
    description: What follows `assay`, quoted as for a shell. Empty only sets up, and puts `assay` on PATH.
    default: check .
  working-directory:
    description: Where to run it.
    default: .
  artifact:
    description: The name of the artifact that gets the ledger and the reports. Give each job of a matrix its own.
    default: assay-${{ github.job }}-${{ strategy.job-index }}

outputs:
  ledger:
    description: The run's folder.
    value: ${{ steps.run.outputs.ledger }}

runs:
  using: composite
  steps:
    - name: Allow namespaces
      if: runner.os == 'Linux'
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/scripts/ci/namespaces.sh"
    - name: Install assay
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --no-audit --no-fund
    - id: prepare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: node "$GITHUB_ACTION_PATH/scripts/ci/prepare.mjs"
    - uses: actions/cache@v5
      with:
        path: ${{ steps.prepare.outputs.cache }}
        key: assay-${{ runner.os }}-${{ runner.arch }}-${{ steps.prepare.outputs.lock }}-${{ github.job }}
        restore-keys: assay-${{ runner.os }}-${{ runner.arch }}-${{ steps.prepare.outputs.lock }}-
    - id: run
      name: Run assay
      if: inputs.args != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ASSAY_ARGS: ${{ inputs.args }}
      run: node "$GITHUB_ACTION_PATH/scripts/ci/run.mjs"
    - if: ${{ !cancelled() && steps.run.outputs.evidence }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.run.outputs.evidence }}
        overwrite: true
