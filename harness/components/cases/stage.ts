import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Line } from "../../hosts/features.js";
import { type Files, type Fixtures, live, type OpenOptions, type Project, type Step } from "../../index.js";
import type { Item } from "../proof/inventory.js";
import { readSample, type Sample } from "../proof/subject.js";
import { discover, type Found } from "./listing.js";

// As a host's shell, it prints each command line and runs none.
const INERT_SHELL = "/bin/echo";

// A project may send 200 requests, so a long check moves on to a new one well before that.
const REQUESTS_PER_PROJECT = 60;

/** The files under test, open on a host. */
export interface Stage {
  line: Line;
  found: Found[];
  missing: Item[];
  /** A project with room for one item's turns. */
  project(): Promise<Project>;
  /** The model's side of a turn: these steps or, with `--live`, a real model. */
  script(...steps: Step[]): Step[];
}

interface StageOptions {
  files?: Files;
  realShell?: boolean;
  /** Fail when the host refuses the project. One check does, and the rest are blocked. */
  mustLoad?: boolean;
}

export const sampleOf = ({ subject }: Fixtures): Sample => readSample(subject.directory);

export const itemsOf = (fixtures: Fixtures, kind?: Item["kind"]): Item[] =>
  sampleOf(fixtures).items.filter((item) => !item.disabled && item.kind === (kind ?? item.kind));

export async function openStage(fixtures: Fixtures, options: StageOptions = {}): Promise<Stage> {
  const line = fixtures.cell.line as Line;
  let current = await openCopy(fixtures, options);
  return {
    line,
    ...(await discover(current, line, itemsOf(fixtures))),
    async project() {
      if (current.requests.length < REQUESTS_PER_PROJECT) return current;
      await current.unload();
      current = await openCopy(fixtures, options);
      return current;
    },
    script: (...steps) => (fixtures.params.live ? [live()] : steps),
  };
}

async function openCopy(fixtures: Fixtures, { files, realShell, mustLoad }: StageOptions): Promise<Project> {
  const { tree, links, items } = sampleOf(fixtures);
  const hasConfig = (folder: string) =>
    ["opencode.json", "opencode.jsonc"].some((name) => existsSync(join(tree, folder + name)) || folder + name in links);
  const models = items.flatMap(({ fields: { model } }) => (model?.includes("/") ? [model.replace(/#.*/, "")] : []));
  const project = await fixtures.open({
    from: tree,
    files: {
      ...Object.fromEntries(Object.entries(links).map(([path, link]) => [path, { link }])),
      // A config in .opencode/ would outrank the one that names the scripted model. With one here, that goes on top.
      ...(hasConfig(".opencode/") && !hasConfig("") && { "opencode.json": "{}" }),
      ...files,
    },
    subject: false,
    models: Object.fromEntries(models.map((model) => [model, {}])),
    config: realShell ? {} : { shell: INERT_SHELL },
    host: ownHost(items, models),
    expects: { ignoredConfig: !mustLoad },
  });
  const refusal = project.ignoredConfig.join("; ");
  return refusal ? fixtures.blocked(`The host did not load the project: ${refusal}`) : project;
}

function ownHost(items: Item[], models: string[]): OpenOptions["host"] {
  // The variable that removes the host's own provider would remove its stand-in too.
  if (models.some((model) => model.startsWith("opencode/"))) return { env: { OPENCODE_DISABLE_FREE_MODELS: "0" } };
  // 1.x remembers a file that it could not parse as one without frontmatter, so a used host would read it otherwise.
  return items.some(({ fragile }) => fragile) ? {} : undefined;
}
