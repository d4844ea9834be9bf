name: Pull request

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      # .ci/run builds bd from its Go module.
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - uses: ./
        with:
          args: ""
      - run: .ci/run

  # The only job in which the real Seatbelt runs.
  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: ./
        with:
          args: doctor
      - name: A healthy plugin qualifies, in the sandbox
        run: |
          assay check fixtures/checks/healthy/tool.js
          assay gate ledgers/run-0001 --sandboxed
      - name: A process that is left behind is found
        run: |
          assay check fixtures/checks/faulty/cleans-up.js --json > faulty.json || [[ $? == 1 ]]
          jq -e '[.results[] | select(.outcome == "failed") | .case] | unique == ["cleans up"]' faulty.json
      - run: assay run --fresh --suite plugin --host 1.19.5 --host 2.2.5
