import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Line } from "../../hosts/features.js";
import { CONFIG_NAMES } from "../../hosts/setup/plugin-sources.js";
import { type AgentInfo, type Fixtures, live, type OpenOptions, type Project, type Step } from "../../index.js";
import { lacks } from "./findings.js";
import type { Item } from "./item.js";
import { readCopy } from "./subject.js";

// As a host's shell, it prints each command line and runs none.
const INERT_SHELL = "/bin/echo";

// A project may send 200 requests, so a long check moves on to a new one well before that.
const REQUESTS_PER_PROJECT = 60;

/** An item with what the host lists for it. */
export type ListedItem = Item & { name: string; description?: string; agent?: AgentInfo };

/** The files under test, open on a host. */
export interface OpenRepository {
  line: Line;
  listed: ListedItem[];
  unlisted: Item[];
  /** A project with room for one item's turns. */
  project(): Promise<Project>;
  /** The model's side of a turn: these steps or, with `--live`, a real model. */
  script(...steps: Step[]): Step[];
}

interface Options extends Pick<OpenOptions, "files"> {
  /** `listed` and `unlisted` hold only the items of this kind. */
  kind?: Item["kind"];
  realShell?: boolean;
  /** Fail when the host refuses the project. One check does, and the rest are blocked. */
  mustLoad?: boolean;
}

export const itemsOf = (fixtures: Fixtures, kind?: Item["kind"]): Item[] =>
  readCopy(fixtures).items.filter((item) => !item.disabled && item.kind === (kind ?? item.kind));

export async function openRepository(fixtures: Fixtures, options: Options = {}): Promise<OpenRepository> {
  const line = fixtures.cell.line as Line;
  const items = itemsOf(fixtures, options.kind);
  let current = await openCopy(fixtures, options);
  const found = await findListed(current, line, items);
  return {
    line,
    listed: found.filter((each) => each !== undefined),
    unlisted: items.filter((_, index) => !found[index]),
    async project() {
      if (current.requests.length < REQUESTS_PER_PROJECT) return current;
      await current.unload();
      current = await openCopy(fixtures, options);
      return current;
    },
    script: (...steps) => (fixtures.params.live ? [live()] : steps),
  };
}

async function openCopy(fixtures: Fixtures, { files, realShell, mustLoad }: Options): Promise<Project> {
  const { tree, links, items, hasPlugins } = readCopy(fixtures);
  const hasConfig = (folder: string) =>
    CONFIG_NAMES.some((name) => existsSync(join(tree, folder + name)) || folder + name in links);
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
    // A plugin that does not load fails one check, and the rest go on without it.
    expects: { ignoredConfig: !mustLoad, loadFailure: hasPlugins },
  });
  const refusal = project.ignoredConfig.join("; ");
  return refusal ? fixtures.blocked(`The host did not load the project: ${refusal}`) : project;
}

function ownHost(items: Item[], models: string[]): OpenOptions["host"] {
  // The variable that removes the host's own provider would remove the scripted one of that name too.
  if (models.some((model) => model.startsWith("opencode/"))) return { env: { OPENCODE_DISABLE_FREE_MODELS: "0" } };
  // A host may remember a file that it could not parse at once, and read it otherwise the next time.
  return items.some(({ fragile }) => fragile) ? {} : undefined;
}

async function findListed(project: Project, line: Line, items: Item[]): Promise<(ListedItem | undefined)[]> {
  const [agents, commands, skills] = await Promise.all([project.agents(), project.commands(), project.skills()]);
  return items.map((item) => {
    const isNamed = ({ name }: { name: string }) => name === item.names[line];
    // Of two skills with one name the host keeps either, which harms nothing only if one is a copy of the other.
    const skill = () =>
      skills.find(({ path }) => isSameFile(path, join(project.directory, item.loadedFrom))) ??
      skills.find(
        (other) =>
          isNamed(other) && other.description === item.fields.description && !lacks(other.content, item.excerpts),
      );
    const agent = item.kind === "agent" ? agents.find(isNamed) : undefined;
    const listed = { agent: () => agent, command: () => commands.find(isNamed), skill }[item.kind]();
    return listed && { ...item, name: listed.name, description: listed.description, agent };
  });
}

const isSameFile = (a: string, b: string) => existsSync(a) && existsSync(b) && realpathSync(a) === realpathSync(b);
