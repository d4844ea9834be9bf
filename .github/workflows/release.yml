name: Release oc-beads

on:
  push:
    tags: ["oc-beads-v*"]

permissions:
  contents: read

# The archive is packed once. That file is tested, gated and published, and must have the version that the tag has.
jobs:
  pack:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      # Trusted publishing rejects a package whose `repository` is not the one that publishes it.
      - run: >-
          npm pkg set repository.type=git repository.directory=plugin
          "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
        working-directory: plugin
      - run: npm pack ./plugin
      - uses: actions/upload-artifact@v6
        with:
          name: package
          path: oc-beads-*.tgz
          if-no-files-found: error

  shard:
    needs: pack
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
      - uses: actions/download-artifact@v7
        with:
          name: package
      - uses: ./
        with:
          args: ""
      # One shard's verdict says little: it may hold only blocked cells. The gate judges them together.
      - run: assay run --fresh --shard ${{ matrix.shard }}/4 --subject ./oc-beads-*.tgz
        continue-on-error: true
      - run: assay archive ledgers/run-0001 --out ledgers/shard-${{ matrix.shard }}.tgz
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: ledgers/shard-*.tgz

  gate:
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
      - run: npx assay merge shard-*.tgz --out ledgers/release
      - run: npx assay archive ledgers/release --out reports/release/ledger.tgz
      - run: npx assay report ledgers/release --out reports/release/report.html
      - run: npx assay report ledgers/release --format github
      - uses: actions/upload-artifact@v6
        with:
          name: evidence
          path: reports/release
      - run: >-
          npx assay gate ledgers/release --subject "oc-beads-${GITHUB_REF_NAME#oc-beads-v}.tgz"
          --commit "$(git rev-parse HEAD)"

  publish:
    needs: gate
    runs-on: ubuntu-latest
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v7
        with:
          name: package
      - run: npm publish "./oc-beads-${GITHUB_REF_NAME#oc-beads-v}.tgz" --access public
