name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pinned:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        part: [tests, matrix, mutants]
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

  # Runs the latest release of each host line beside its newest pin. `news` fails only where their outcomes differ.
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: ./
        with:
          args: ""
      - run: >-
          node scripts/ci/newest-pins.mjs | xargs assay run --fresh --shard ${{ matrix.shard }}/4
          --options '{"allowUnqualifiedHost":true}' --host latest
        continue-on-error: true
      - run: assay archive ledgers/run-0001 --out ledgers/shard-${{ matrix.shard }}.tgz
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: ledgers/shard-*.tgz

  news:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: npm ci
      - run: npx assay merge shard-*.tgz --out ledgers/nightly
      - run: npx assay archive ledgers/nightly --out reports/nightly/ledger.tgz
      - run: npx assay report ledgers/nightly --out reports/nightly/report.html
      - uses: actions/upload-artifact@v6
        with:
          name: evidence
          path: reports/nightly
      - run: npx assay diff ledgers/nightly --hosts newest
