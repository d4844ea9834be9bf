import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { type AgentInfo, expect, type Files, type Fixtures, live, type Project, type Step } from "../../index.js";
import type { Line } from "../permissions/lines.js";
import { quote } from "../problems.js";
import type { Item } from "../proof/inventory.js";
import { readSample, type Sample } from "../proof/subject.js";

/** As a host's shell, it prints each command line and runs none. */
export const INERT_SHELL = "/bin/echo";

/** A listed item, under the name that this host gives it. */
export type Found = Item & { name: string; description?: string; agent?: AgentInfo };

/** The files under test, open on a host. */
export interface Stage {
  project: Project;
  line: Line;
  found: Found[];
  missing: Item[];
  /** The model's side of a turn: these steps or, with `--live`, a real model. */
  script(...steps: Step[]): Step[];
}

export const sampleOf = ({ subject }: Fixtures): Sample => readSample(subject.directory);

export const itemsOf = (fixtures: Fixtures, ...kinds: Item["kind"][]): Item[] =>
  sampleOf(fixtures).items.filter(({ kind, disabled }) => !disabled && (kinds.length === 0 || kinds.includes(kind)));

interface StageOptions {
  files?: Files;
  realShell?: boolean;
  /** Fail, and not only block, when the host refuses the project. One check does, so that one fault fails one check. */
  mustLoad?: boolean;
}

export async function openStage(fixtures: Fixtures, { files, realShell, mustLoad }: StageOptions = {}): Promise<Stage> {
  const { open, cell, params, blocked } = fixtures;
  const { tree, links, items } = sampleOf(fixtures);
  const has = (path: string) => existsSync(join(tree, path)) || path in links;
  // A config in .opencode/ would outrank the one that names the scripted model, unless that goes into the environment.
  const needsInline =
    [".opencode/opencode.json", ".opencode/opencode.jsonc"].some(has) && !["opencode.json", "opencode.jsonc"].some(has);
  const models = items.flatMap(({ fields: { model } }) =>
    model?.includes("/") ? [[model.replace(/#.*/, ""), {}]] : [],
  );
  const project = await open({
    from: tree,
    files: {
      ...Object.fromEntries(Object.entries(links).map(([path, link]) => [path, { link }])),
      ...(needsInline && { "opencode.json": "{}" }),
      ...files,
    },
    subject: false,
    models: Object.fromEntries(models),
    config: realShell ? {} : { shell: INERT_SHELL },
    // 1.x caches a file that it could not parse as one without frontmatter, so a used host would read it differently.
    host: items.some(({ faults }) => faults.some((fault) => fault.includes("unquoted colon"))) ? {} : undefined,
    expects: { ignoredConfig: !mustLoad },
  });
  if (project.ignoredConfig.length > 0)
    blocked(`The host did not load the project: ${project.ignoredConfig.join("; ")}`);
  const line = cell.line as Line;
  const script = (...steps: Step[]) => (params.live ? [live()] : steps);
  return { project, line, script, ...(await discover(project, line, itemsOf(fixtures))) };
}

async function discover(project: Project, line: Line, items: Item[]): Promise<Pick<Stage, "found" | "missing">> {
  const [agent, command, skill] = await Promise.all([project.agents(), project.commands(), project.skills()]);
  const found: Found[] = [];
  const missing: Item[] = [];
  for (const item of items) {
    const lists: Record<Item["kind"], { name: string; description?: string; path?: string }[]> = {
      agent,
      command,
      skill,
    };
    // A skill is known by its file, since one of the same name may have displaced it.
    const listed = lists[item.kind].find(({ name, path }) =>
      item.kind === "skill"
        ? path !== undefined && isSameFile(path, join(project.directory, item.file))
        : name === item.names[line],
    );
    if (!listed) missing.push(item);
    else {
      const { name, description } = listed;
      found.push({
        ...item,
        name,
        description,
        agent: item.kind === "agent" ? agent.find((each) => each.name === name) : undefined,
      });
    }
  }
  return { found, missing };
}

const isSameFile = (a: string, b: string) => existsSync(a) && existsSync(b) && realpathSync(a) === realpathSync(b);

/** A finding about an item, with what is known to be wrong with its file. */
export const about = ({ kind, file, names, faults }: Item, what: string): string =>
  [`${file}: the ${kind} ${quote(names[2] ?? names[1])} ${what}.`, ...faults].join(" ");

/** Fails on any finding. Without one, an item that the host did not list keeps the check from passing. */
export function judge({ blocked }: Fixtures, name: string, findings: string[], unjudged: Item[] = []): void {
  expect(findings, name).toEqual([]);
  if (unjudged.length > 0)
    blocked(`These were not discovered, so they could not be tried: ${unjudged.map(({ file }) => file).join(", ")}`);
}

export const lacks = (text: string, excerpts: string[]): boolean => excerpts.some((excerpt) => !text.includes(excerpt));
