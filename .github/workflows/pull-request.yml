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

  # There are no namespaces here, so this is the job that covers hosts as plain processes.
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
          args: run --fresh --suite plugin --host 1.19.5 --host 2.2.5
