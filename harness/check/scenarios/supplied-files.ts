import { readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { Unjudged } from "../../driver/case-run.js";
import type { Project } from "../../driver/project.js";
import { findCarried } from "../../record/carried.js";
import { deedsOf } from "../../record/crashes.js";
import type { Visit } from "../../record/seen.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";
import { asFailure, filesOf, markedCalls, visit } from "../visit.js";

const [EARLIER, BARE, LATER] = ["assay-meadow", "assay-orchard", "assay-harbour"];

/**
 * The files of --project are the same in every project, and have no mark. So a project without them is opened between two
 * that have them, and is compared with the same on a host where none has them.
 */
export default defineScenario({
  name: "supplied files",
  isUntouched: true,
  when: "read",
  async play(context) {
    const { from } = context.setting;
    if (typeof from !== "string") return [];
    const [main] = await context.afterUse();
    const files = main ? readSupplied(main, join(context.cellContext.root, from)) : {};
    if (Object.keys(files).length === 0) return [];
    try {
      return findCarried(files, await visitBetween(context, from), await visitBetween(context, undefined));
    } catch (error) {
      // A --project that has its own opencode.json cannot share a host.
      if (error instanceof Unjudged) return [];
      throw error;
    }
  },
});

/** The text of each supplied file that the plugin has read, by its path. */
function readSupplied({ trace, directory }: Project, folder: string): Record<string, string> {
  const read = trace.calls.flatMap((call) => deedsOf(call, "read")).filter((path) => path.startsWith(`${directory}/`));
  const supplied = [...new Set(read)]
    .map((path) => relative(directory, path))
    .filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile());
  return Object.fromEntries(supplied.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

// A plugin may keep what it read first, or what it read last.
async function visitBetween(context: ScenarioContext, from: string | undefined): Promise<Visit> {
  const first = await context.open({ from, name: EARLIER, files: filesOf(EARLIER) });
  const openBeside = (name: string, from: string | undefined) =>
    context.open({ beside: first, from, name, files: filesOf(name) }).catch(asFailure);
  const work = (project: Project | string, mark: string) =>
    visit(context, project, mark, markedCalls(context.seen, ".", mark));
  try {
    await work(first, EARLIER);
    const bare = await openBeside(BARE, undefined);
    await openBeside(LATER, from);
    return await work(bare, BARE);
  } finally {
    await first.shutdown("SIGKILL");
  }
}
