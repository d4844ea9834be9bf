name: Plugins

# Checks a list of published plugins on the latest release of each host line and on its newest pin. `table` fails only
# where their outcomes differ. In another repository, set LIST, and put assay's action in place of `./`.
on:
  schedule:
    - cron: "47 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  LIST: reports/plugins/plugins.txt

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: ./
        with:
          args: ""
      # Last night's ledger, and the memory of what it holds: an unchanged plugin on an unchanged host is not run again.
      - uses: actions/cache@v5
        with:
          path: |
            ledgers/run-*
            ~/.cache/assay/results
          key: plugins-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: plugins-${{ matrix.shard }}-
      # Exit codes 1 and 3 are verdicts on the plugins.
      - run: |
          read -ra pins < <(node "$(dirname "$(realpath "$(command -v assay)")")/../scripts/ci/newest-pins.mjs")
          assay check --from "$LIST" --shard ${{ matrix.shard }}/4 "${pins[@]}" --host latest || [[ $? == [13] ]]
      - run: |
          assay archive "$(ls -d ledgers/run-* | tail -n 1)" --out "$RUNNER_TEMP/shard-${{ matrix.shard }}.tgz"
          ls -d ledgers/run-* | head -n -1 | xargs -r rm -r
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-*.tgz

  table:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: ./
        with:
          args: ""
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: |
          assay merge shard-*.tgz --out ledgers/plugins
          assay archive ledgers/plugins --out evidence/ledger.tgz
          assay report ledgers/plugins --out evidence/plugins.html
          assay report ledgers/plugins --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        with:
          name: evidence
          path: evidence
      - run: assay diff ledgers/plugins --hosts newest
