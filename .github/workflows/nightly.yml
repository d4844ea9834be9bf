name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  part:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        part: [tests, matrix, hosts, mutants]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      # The tests build bd from its Go module.
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - uses: ./
        with:
          args: ""
      - run: npm run nightly -- ${{ matrix.part }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: ledger-${{ matrix.part }}
          path: ledgers/nightly
          if-no-files-found: ignore

  package:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
      - uses: ./
        with:
          args: ""
      - run: npx vitest run test/cli/package.nightly.test.ts
