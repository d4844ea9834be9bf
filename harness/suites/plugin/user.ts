import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { read, type Step, say } from "../../../providers/steps.js";
import type { Settings } from "../../hosts/plugin-settings.js";
import type { OpenOptions, Project } from "../../index.js";
import { KEPT_BASELINES, type Params } from "./params.js";

/** What the user of the checked project has configured, beside the host's defaults. */
export const USER = {
  agent: "assay-primary",
  subagent: "assay-helper",
  command: "assay-hello",
  model: "assay/chosen",
  anthropicModel: "assay-anthropic/claude",
  title: "Named by the user",
  file: "assay-notes.txt",
  image: "assay-picture.png",
} as const;

export const NOTES = "The build is green.";
const INSTRUCTIONS = "# Rules\n\nRun the tests before you say that a change is finished.\n";

export const FIRST_PROMPT = "What do the notes say about the build?";

/** The model's side of a read-only turn. */
export const readNotes = ({ directory }: Project): Step[] => [read(join(directory, USER.file)), say("It is green.")];

// The ledger keeps no hidden file of the run's root.
const SETTINGS = ".settings.json";

/** Gives every project of the check at `root` the files and variables of a set-up's plugins. */
export function stageSettings(root: string, settings: Settings): void {
  if (Object.values(settings).every((part) => Object.keys(part).length === 0)) return;
  writeFileSync(join(root, SETTINGS), JSON.stringify(settings));
  rmSync(join(root, KEPT_BASELINES), { force: true });
}

/** How each project is opened. The guards that the checks judge themselves are waived. */
export function userSetting(root: string, params: Params): OpenOptions {
  const own: Partial<Settings> = existsSync(join(root, SETTINGS))
    ? JSON.parse(readFileSync(join(root, SETTINGS), "utf8"))
    : {};
  const programs = params.bin.map(({ name }) => [name, realpathSync(join(root, "bin", name))] as const);
  return {
    from: existsSync(join(root, "project")) ? "project" : undefined,
    files: {
      ...(existsSync(join(root, "project/AGENTS.md")) ? {} : { "AGENTS.md": INSTRUCTIONS }),
      ...own.project,
      [USER.file]: `${NOTES}\n`,
      [USER.image]: Buffer.from(PIXEL, "base64"),
    },
    agents: {
      [USER.agent]: { mode: "primary", description: "The user's own agent" },
      [USER.subagent]: { mode: "subagent", description: "The user's own subagent" },
    },
    commands: { [USER.command]: { template: "Say hello." } },
    models: { [USER.model]: {}, [USER.anthropicModel]: { dialect: "messages" } },
    host: {
      inProject: true,
      home: own.home,
      env: { ...own.env, ...params.env },
      bin: Object.fromEntries(programs.map(([name, link]) => [name, { link }])),
      readable: programs.map(([, path]) => path),
    },
    expects: {
      loadFailure: true,
      ignoredConfig: true,
      extraRequests: true,
      unusedSteps: true,
      leftovers: true,
      hostFailure: true,
      unknownHosts: true,
    },
  };
}

/** Objects are merged and lists are joined. Of other values the last one stands. */
export function mergeSettings(...settings: OpenOptions[]): OpenOptions {
  const isPlain = (value: unknown): value is Record<string, unknown> => value?.constructor === Object;
  const merge = (one: unknown, other: unknown): unknown => {
    if (Array.isArray(one) && Array.isArray(other)) return [...one, ...other];
    if (!isPlain(one) || !isPlain(other)) return other;
    return { ...one, ...Object.fromEntries(Object.keys(other).map((key) => [key, merge(one[key], other[key])])) };
  };
  return settings.reduce<unknown>(merge, {}) as OpenOptions;
}

/** A PNG of one pixel. */
export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
