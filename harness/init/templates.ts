import type { Use } from "./uses.js";

/** The use that passed on each of these host lines. */
export type Choice = { use: Use; lines: number[] }[];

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

/** A case file with one case for each title. `project` is a folder to copy into the case's project. */
export function caseText(cases: [title: string, choice: Choice][], project: string | undefined): string {
  const bodies = cases.map(([title, choice]) => caseFor(title, choice, project)).join("\n");
  const steps = new Set(cases.flatMap(([, choice]) => choice.flatMap(({ use }) => STEPS[use.kind])));
  return `import { ${["expect", "test", ...steps].sort().join(", ")} } from "opencode-assay";\n\n${bodies}`;
}

export function titleOf(choice: Choice): string {
  const titles = choice.map(({ use: { kind, name } }) => {
    if (kind === "turn") return "a turn completes with the plugin loaded";
    return kind === "command" ? `the command /${name} runs` : `the tool ${name} answers`;
  });
  return titles.length === 1 ? (titles[0] as string) : "the plugin can be used";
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

const STEPS = { tool: ["call", "say"], script: ["execute", "say"], command: ["maybe", "say"], turn: ["say"] };

function caseFor(title: string, choice: Choice, project: string | undefined): string {
  const [only] = choice;
  const indent = (lines: string[]) => lines.map((line) => (line ? `  ${line}` : line));
  const branches = choice.flatMap(({ use, lines }, at) => [
    at === 0 ? `if (cell.line === ${lines[0]}) {` : "} else {",
    ...indent(linesFor(use)),
  ]);
  const body = only && choice.length === 1 ? linesFor(only.use) : [...branches, "}"];
  return `test(${literal(title)}, async ({ ${choice.length === 1 ? "open" : "open, cell"} }) => {
  const project = await open(${project ? `{ from: ${literal(project)} }` : ""});
  const session = await project.session();

${indent(body).join("\n")}
});
`;
}

function linesFor(use: Use): string[] {
  const completed = 'expect(turn.outcome).toBe("completed");';
  if (use.kind === "turn") return ['const turn = await session.prompt("Hello.", [say("Hello.")]);', "", completed];
  if (use.kind === "command") {
    return [
      `const turn = await session.command(${literal(use.name)}, "", [maybe(say("Done."))], { answers: "once" });`,
      "",
      completed,
    ];
  }
  const step =
    use.kind === "tool"
      ? `call(${literal(use.name)}, ${literal(use.input)})`
      : `execute(${literal(`return await tools.${use.name}(${literal(use.input)})`)})`;
  return [
    `const steps = [${step}, say("Done.")];`,
    'const turn = await session.prompt("Use the tool.", steps, { answers: "once" });',
    "",
    'expect(turn.calls.map(({ status }) => status)).toEqual(["completed"]);',
  ];
}
