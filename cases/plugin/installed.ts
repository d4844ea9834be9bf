import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { ModelRequest, SubjectInfo } from "opencode-assay";
import { elements } from "./support.js";

export const SKILL_FOLDER = ".opencode/skills/oc-beads";

export const PAGES = [
  ...`AGENTS ASYNC_GATES BOUNDARIES CHEMISTRY_PATTERNS CLI_REFERENCE CODE_MODE DEPENDENCIES INTEGRATION_PATTERNS
      ISSUE_CREATION MOLECULES PATTERNS RESUMABILITY STATIC_DATA TROUBLESHOOTING WORKFLOWS WORKTREES`
    .split(/\s+/)
    .map((name) => `resources/${name}.md`),
  "adr/0001-bd-prime-as-source-of-truth.md",
];

/** Each command, with the page that its prompt names. */
export const COMMANDS: Record<string, string | undefined> = Object.fromEntries(
  Object.entries({
    BOUNDARIES: "quickstart",
    CLI_REFERENCE: "export label list search stats version",
    DEPENDENCIES: "blocked dep",
    INTEGRATION_PATTERNS: "audit decision init",
    ISSUE_CREATION: "create",
    MOLECULES: "template",
    RESUMABILITY: "comments prime restore show update",
    TROUBLESHOOTING: "compact delete import rename-prefix",
    WORKFLOWS: "close epic ready reopen workflow",
    WORKTREES: "sync",
    "": "status",
  }).flatMap(([page, names]) => names.split(" ").map((name) => [`oc-beads:${name}`, page || undefined])),
);

/** The installed package's files, by their path beneath `folder`. */
export function packageFiles({ directory }: SubjectInfo, folder = ""): Record<string, string> {
  const paths = readdirSync(directory, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(directory, path)).isFile());
  return Object.fromEntries(files.map((path) => [join(folder, path), readFileSync(join(directory, path), "utf8")]));
}

/** The files of a project that has the package in `node_modules`, where a case can damage it. */
export function installedInProject(subject: SubjectInfo, options: object): Record<string, string> {
  const loader = `import plugin from "oc-beads";
    const options = ${JSON.stringify(options)};
    export default {
      id: plugin.id,
      setup: (context) => plugin.setup({ ...context, options }),
      server: (input) => plugin.server(input, options),
    };`;
  return { ...packageFiles(subject, ".opencode/node_modules/oc-beads"), ".opencode/plugins/oc-beads.js": loader };
}

export const linksIn = (page: string) => Array.from(page.matchAll(/\]\(([^)]+)\)/g), (link) => link[1]);

export const ownNames = (listed: { name: string }[]) =>
  listed.map(({ name }) => name).filter((name) => /^(oc-beads|beads-task-agent)/.test(name));

/** Whether a request offers the typed operations: in the catalog on 2.x, as tools on 1.x. */
export const offersOperations = ({ system, tools }: ModelRequest) =>
  /^\s*- tools\.beads\./m.test(system.join("\n")) || tools.some(({ name }) => name.startsWith("beads_"));

/** The latest report of `oc-beads:status` in a request. */
export const statusIn = (request: ModelRequest) => JSON.parse(elements(request, "status").at(-1) ?? "null");
