import { call } from "../../../providers/steps.js";
import { Unjudged } from "../../driver/case-run.js";
import { NEIGHBOUR, NEIGHBOUR_SOURCE } from "../../hosts/neighbour.js";
import { lossesBeside } from "../../record/losses.js";
import { blocked } from "../../record/recording.js";
import type { Visit } from "../../record/seen.js";
import { defineScenario } from "../scenario.js";
import { asFailure, filesOf, markedCalls, visit } from "../visit.js";

const MARKS = ["assay-meadow", "assay-orchard", "assay-harbour", "assay-quarry"] as const;

/** Opens more projects on the plugin's host, each with a second plugin, and plays the same turn in all. */
export default defineScenario({
  name: "other projects",
  isUntouched: true,
  when: "read",
  setting: { name: MARKS[0], files: filesOf(MARKS[0]) },
  async play(context) {
    let [first, from] = [context.project, context.setting.from];
    const openBeside = (mark: string, neighbour?: { first: boolean }) => {
      const files = { ...filesOf(mark), "package.json": JSON.stringify({ name: mark, version: "1.0.0" }) };
      const plugins = neighbour ? [{ source: NEIGHBOUR_SOURCE, ...neighbour }] : [];
      return context.open({ beside: first, from, name: mark, files, plugins }).catch(asFailure);
    };
    const second = await openBeside(MARKS[1], { first: true }).catch(async (error) => {
      // A --project that has its own opencode.json cannot share a host, so the scenario does without it.
      if (!(error instanceof Unjudged)) throw error;
      from = undefined;
      first = await context.open({ from, name: MARKS[0], files: filesOf(MARKS[0]) });
      return openBeside(MARKS[1], { first: true });
    });
    const alone = await visit(context, first, MARKS[0]);
    if (alone.failure) blocked(`Not judged, because ${alone.failure} even in the first project.`);
    const ping = [call(NEIGHBOUR.tool)];
    const beside = [await visit(context, second, MARKS[1], ping)];
    await context.afterUse();
    if (context.seen.histories?.hasHooks) {
      beside.push(await visit(context, await openBeside(MARKS[2], { first: false }), MARKS[2], ping));
    }
    const isSuspect = beside.some((each) => lossesBeside(each, [alone]).length > 0);
    const control = isSuspect ? await visit(context, await openBeside(MARKS[3]), MARKS[3]) : undefined;

    const tools: Visit[] = [];
    for (const [at, project] of [first, second].entries()) {
      const mark = MARKS[at as 0 | 1];
      const calls = markedCalls(context.seen, ".", mark);
      if (calls.length > 0) tools.push(await visit(context, project, mark, calls));
    }
    return { alone, beside, control, tools };
  },
});
