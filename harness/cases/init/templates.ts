import { caseBody, caseText, type Use } from "../../record/case-text.js";

/** With no `use` it is a plain turn. */
export interface Case {
  title: string;
  use: Use | undefined;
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

/** `project` is a folder to copy into each case's project. */
export function caseFileText(cases: Case[], project: string | undefined): string {
  const texts = cases.map(({ title, use, onlyLine }) => {
    if (!onlyLine) return caseText(title, caseBody(use, project));
    const rule = `if (cell.line !== ${onlyLine}) notApplicable("This was seen to work on OpenCode ${onlyLine}.x only.");`;
    return caseText(title, [rule, ...caseBody(use, project)], "open, cell, notApplicable");
  });
  const steps = new Set(cases.flatMap(({ use }) => (use ? STEPS[use.kind] : [])));
  return `import { ${["expect", "say", "test", ...steps].sort().join(", ")} } from "opencode-assay";\n\n${texts.join("\n\n")}\n`;
}

const STEPS = { tool: "call", command: "maybe" };

export function titleOf(use: Use | undefined): string {
  if (!use) return "a turn completes with the plugin loaded";
  return use.kind === "command" ? `the command /${use.name} runs` : `the tool ${use.name} answers`;
}

/** `folder` is the suite's place in its repository: empty, or with a final slash. */
export function workflowText(folder: string, install: string[]): string {
  return `name: assay
on: [push, pull_request]
permissions:
  contents: read

jobs:
  assay:
    runs-on: ubuntu-latest
    timeout-minutes: 20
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
      - run: npx --no assay run
      - uses: actions/upload-artifact@v6
        if: \${{ !cancelled() }}
        with:
          name: ledger
          path: ${literal(`${folder}ledgers`)}
          include-hidden-files: true
`;
}
