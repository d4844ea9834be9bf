import { cpSync, lstatSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { CellContext } from "../../driver/context.js";
import type { Fixtures } from "../../driver/fixtures.js";
import type { OpenOptions } from "../../driver/options.js";
import type { Project } from "../../driver/project.js";
import { replayUnder } from "../../hosts/desktop/replay.js";
import type { ReplayStep } from "../../hosts/desktop/types.js";
import { partsOf } from "../../hosts/entry.js";
import type { Replays } from "../../record/seen.js";
import { writeFiles } from "../../sandbox/tree.js";
import { defineScenario } from "../scenario.js";

/** Repeats the calls that the real host made into the plugin under OpenCode Desktop's Node, in a copy of the project. */
export default defineScenario({
  name: "under Node",
  when: "end",
  play: ({ fixtures, cellContext, setting, projects }) => replayUnderNode(fixtures, cellContext, setting, projects()),
});

/** With no project, it only imports the plugin and sets it up. */
export async function replayUnderNode(
  fixtures: Fixtures,
  context: CellContext,
  { host }: OpenOptions,
  projects: Project[],
): Promise<Replays | null> {
  const { node, host: bun, plugins = [] } = context;
  const [configured] = plugins;
  // Under Node each plugin is judged alone, and Desktop loads no TUI part.
  if (plugins.length > 1 || !partsOf(fixtures.subject.directory, fixtures.cell.line ?? 1).server) return null;
  if (!node || !bun) return fixtures.blocked("This run has no Node of OpenCode Desktop. Use `assay check`.");
  if ("unavailable" in node) return fixtures.blocked(node.unavailable);
  const traces = projects.map(({ trace }) => trace);
  const calls = traces.flatMap((trace) => trace.calls).filter(({ args, ms }) => args && ms !== undefined);
  const recorded = JSON.stringify({ calls, replies: traces.flatMap(({ replies = [] }) => replies) });

  async function under(runtime: { name: string; path: string }): Promise<ReplayStep[] | undefined> {
    const box = fixtures.box();
    const directory = join(box.tmp, basename(projects[0]?.directory ?? "project"));
    mkdirSync(directory);
    if (projects[0]) cpSync(projects[0].directory, directory, { recursive: true, verbatimSymlinks: true, filter });
    writeFiles(box.bin, host?.bin ?? {});
    writeFiles(box.home, host?.home ?? {});
    const moved = projects.reduce(
      (text, project) => text.replaceAll(project.directory, directory).replaceAll(project.home, box.home),
      recorded,
    );
    const subject = {
      ...fixtures.subject,
      isLocal: configured?.spelling !== undefined,
      sourceFile: context.subject?.sourceFile,
    };
    const options = configured?.options ?? context.options;
    const { env, readable } = host ?? {};
    return replayUnder(runtime, box, {
      ...JSON.parse(moved),
      subject,
      options,
      directory,
      env,
      readable,
      hostVersion: bun?.version,
    });
  }

  const steps = await under(node);
  if (!steps) return fixtures.blocked(`Node ${node.version} was killed or hung while it ran the plugin.`);
  const isClean = steps.every(
    ({ error, neededBun, missing, finished }) => finished && !(error || neededBun || missing),
  );
  return {
    nodeVersion: node.version,
    node: steps,
    bun: isClean ? undefined : await under(bun),
    isWhole: projects.length > 0,
  };
}

// A socket or a pipe cannot be copied.
function filter(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats !== undefined && !stats.isSocket() && !stats.isFIFO();
}
