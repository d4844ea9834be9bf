import { quote } from "shlex";
import { lineOf } from "../../hosts/features.js";
import { caseText, withImports } from "../../record/case-text.js";

export interface Case {
  title: string;
  body: string[];
  /** The one host line on which it was seen to pass, where the suite has two. */
  onlyLine?: number;
}

const literal = (value: unknown) => JSON.stringify(value);

export function configText(suite: { subject: string; hosts: string[]; options?: object }): string {
  const { subject, hosts, options } = suite;
  return `import { defineConfig } from "opencode-assay/config";

export default defineConfig({
  suites: {
    plugin: {
      files: "cases/**/*.case.ts",
      subject: ${literal(subject)},${options ? `\n      options: ${literal(options)},` : ""}
      hosts: [${hosts.map(literal).join(", ")}],
    },
  },
});
`;
}

export function caseFileText(cases: Case[]): string {
  const texts = cases.map(({ title, body, onlyLine }) => {
    if (!onlyLine) return caseText(title, body);
    const rule = `if (cell.line !== ${onlyLine}) notApplicable("This was seen to work on OpenCode ${onlyLine}.x only.");`;
    return caseText(title, [rule, ...body], "open, cell, notApplicable");
  });
  return withImports(`${texts.join("\n\n")}\n`);
}

export interface Workflow {
  /** The arguments of `assay check`, but for the hosts. */
  check?: string[];
  hosts?: string[];
  /** Whether the plugin is a package that may be published. */
  hasReleases?: boolean;
}

/** `folder` is the suite's place in its repository: empty, or with a final slash. */
export function workflowText(folder: string, install: string[], workflow: Workflow = {}): string {
  const { check = ["."], hosts = [], hasReleases } = workflow;
  const pinned = hosts.map((host) => `--host ${host}`);
  const newest = new Set(hosts.map((host) => `--host latest-${lineOf(host)}`));
  // GitHub would act on `${{`, even inside the shell's quotes.
  const given = check
    .map(quote)
    .join(" ")
    .replaceAll("${{", () => "$''{{");
  const command = (...more: string[]) => literal(["npx --no assay check", given, ...more].join(" "));
  return `name: assay
on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
permissions:
  contents: read

jobs:
  assay:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    defaults:
      run:
        working-directory: ${literal(folder || ".")}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Allow namespaces
        run: |
          sudo apt-get -qq update
          sudo apt-get -qq install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          # Where this profile is loaded, it denies the second layer of bubblewrap.
          sudo apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict || true
      - uses: actions/cache@v5
        with:
          path: ~/.cache/assay/
          key: assay-\${{ runner.os }}-\${{ hashFiles('**/assay.lock.json') }}
      - run: ${install.join("\n      - run: ")}
      # assay comes from your devDependencies. \`--no\` keeps npx from fetching a stranger's package of that name.
      - name: Check the plugin
        run: ${command(...pinned, ...(hasReleases ? ["--against latest"] : []))}
      - name: Write the job summary
        if: \${{ !cancelled() }}
        run: |
          ledgers=(ledgers/run-*)
          npx --no assay report "\${ledgers[-1]}" --format github
      - run: npx --no assay run
        if: \${{ !cancelled() }}
      - name: Explore on the newest hosts
        if: \${{ !cancelled() && github.event_name == 'schedule' }}
        run: ${command(...newest, "--explore 120")}
      - uses: actions/upload-artifact@v6
        if: \${{ !cancelled() }}
        with:
          name: ledger
          path: ${literal(`${folder}ledgers`)}
          include-hidden-files: true
`;
}
