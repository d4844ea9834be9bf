import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { writeFiles } from "../../sandbox/tree.js";
import { findEntry } from "../entry.js";
import { lineOf } from "../features.js";
import { explainError } from "../tracing/errors.js";
import type { ThrownError } from "../tracing/types.js";
import type { ReplayJob, ReplayStep } from "./types.js";

const PROGRAM = fileURLToPath(new URL("program.js", import.meta.url));
const DEADLINE_MS = 120_000;

// 2.x supplies this package to a plugin that does not depend on it.
const PLUGIN_PACKAGE = {
  "package.json": '{ "type": "module", "main": "index.js" }',
  "index.js": "export const Plugin = { define: (plugin) => plugin };\n",
};

export interface Replay extends Pick<ReplayJob, "hostVersion" | "options" | "calls" | "replies"> {
  /** `isLocal`: the user's config names it by its path, and not as a package. */
  subject: {
    name: string;
    directory: string;
    manifest: Record<string, unknown>;
    isLocal: boolean;
    sourceFile?: string;
  };
  /** The project's folder, inside the sandbox. */
  directory: string;
  env?: Record<string, string>;
  readable?: string[];
}

/** Replays a trace with Node, or with the Bun inside a host's executable. Gives nothing if the program did not end by itself. */
export async function replayUnder(
  runtime: { name: string; path: string },
  box: Sandbox,
  { subject, directory, env, readable = [], ...replay }: Replay,
): Promise<ReplayStep[] | undefined> {
  const line = lineOf(replay.hostVersion);
  const folder = install(subject, box.root);
  const entry = pathToFileURL(join(folder, findEntry(folder, subject.manifest, line, "node") ?? "index.js")).href;
  const [jobFile, report] = [join(box.root, "job.json"), join(box.root, "report.json")];
  writeFileSync(jobFile, JSON.stringify({ ...replay, entry, line, report } satisfies ReplayJob));
  await box.run([runtime.path, PROGRAM, jobFile], {
    cwd: directory,
    env: { ...env, ...(runtime.name !== "node" && { BUN_BE_BUN: "1" }) },
    readable: [runtime.path, ...readable],
    deadlineMs: DEADLINE_MS,
  });
  if (!existsSync(report)) return undefined;
  const explain = (error: ThrownError | undefined) => {
    const message = error?.message.replace(/(file:\/\/)?\/[^\s'"]*\/(node_modules|local-plugins)\//g, "") ?? "";
    return error && { ...explainError(error, folder, subject), message };
  };
  const steps: ReplayStep<ThrownError>[] = JSON.parse(readFileSync(report, "utf8"));
  return steps.map((step) => ({ ...step, error: explain(step.error), neededBun: explain(step.neededBun) }));
}

// Node strips the types of a file in `.opencode/plugins/`, and refuses to for one under `node_modules`.
function install({ name, directory, manifest, isLocal }: Replay["subject"], root: string): string {
  const isSingleFile = (manifest.assay as { singleFile?: boolean } | undefined)?.singleFile;
  const modules = directory.slice(0, -name.length);
  const folder = join(root, "plugin", isSingleFile || isLocal ? "local-plugins" : "node_modules", name);
  cpSync(directory, folder, { recursive: true });
  symlinkSync(modules, join(root, "node_modules"));
  if (!existsSync(join(modules, "@opencode/plugin"))) {
    writeFiles(join(root, "plugin/node_modules/@opencode/plugin"), PLUGIN_PACKAGE);
  }
  return folder;
}
