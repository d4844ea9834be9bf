import { HostError } from "../../hosts/errors.js";
import type { Visit } from "../../record/seen.js";
import { defineScenario } from "../scenario.js";
import { filesOf, markedCalls, visit } from "../visit.js";

const MARKS = ["assay-heath", "assay-grove"];

/**
 * The user closes the project, and works in a folder that is no git repository. Hosts give all such folders one id, so
 * a plugin that has written files meets a second one.
 */
export default defineScenario({
  name: "folders outside git",
  when: "last",
  async play(context) {
    const { project, open, include, seen } = context;
    const writes = project.trace.calls.some(({ deeds }) => deeds.some(({ kind }) => kind === "wrote"));
    const [directories, visits]: [string[], Visit[]] = [[], []];
    try {
      await project.unload();
    } catch (error) {
      if (!(error instanceof HostError && error.kind !== "crashed")) throw error;
      return { directories, visits, unloadError: error.message };
    }
    for (const mark of MARKS.slice(0, writes ? 2 : 1)) {
      const folder = await open({ beside: project, git: false, name: mark, files: filesOf(mark) });
      include(folder);
      directories.push(folder.directory);
      visits.push(await visit(context, folder, mark, markedCalls(seen, folder.directory, mark)));
      await context.turnsIn(folder).monitor.rest();
      await folder.unload();
    }
    return { directories, visits };
  },
});
