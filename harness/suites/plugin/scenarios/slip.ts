import { say } from "../../../../providers/steps.js";
import { HostError } from "../../../hosts/errors.js";
import { NEIGHBOUR_SOURCE } from "../../../hosts/neighbour.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";
import habits from "./habits.js";

/** A handler may flush its logs before it ends the process. */
const AFTERMATH_MS = 2500;

/**
 * A second plugin leaves a rejection and an exception uncaught. Gives how the host ended, if it survives that without the
 * plugin. It is skipped unless the plugin touched the process's handlers for such errors.
 */
export default defineScenario({
  name: "another plugin's uncaught error",
  host: "untouched",
  baseline: false,
  async play(context): Promise<string | null> {
    const seen = await context.resultOf(habits);
    if (!seen) return context.fixtures.blocked("Not judged, because a turn failed first. Fix the failed check.");
    const crash = seen.changedErrorHandlers ? await crashAfterSlip(context, true) : null;
    return crash && !(await crashAfterSlip(context, false)) ? crash : null;
  },
});

async function crashAfterSlip({ open, turnsIn, fixtures }: ScenarioContext, subject: boolean): Promise<string | null> {
  const project = await open({ subject, plugins: [{ source: NEIGHBOUR_SOURCE, options: { slips: true } }] });
  const turns = turnsIn(project);
  try {
    await turns.attempt(await turns.session(), "Hello.", [say("Hello.")]);
    await fixtures.settle(AFTERMATH_MS);
    await project.running();
    return null;
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return error.kind === "crashed" ? error.message : null;
  } finally {
    await project.shutdown("SIGKILL");
  }
}
