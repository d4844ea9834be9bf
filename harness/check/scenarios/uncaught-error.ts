import { say } from "../../../providers/steps.js";
import { HostError } from "../../hosts/errors.js";
import { NEIGHBOUR_SOURCE } from "../../hosts/neighbour.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";

/** A handler may flush its logs before it ends the process. */
const AFTERMATH_MS = 2500;

/**
 * A second plugin leaves a rejection and an exception uncaught. Gives how the host ended, if it survives that without the
 * plugin. It is skipped unless the plugin touched the process's handlers for such errors.
 */
export default defineScenario({
  name: "another plugin's uncaught error",
  isUntouched: true,
  when: "read",
  async play(context): Promise<string | null> {
    const [main] = await context.afterUse();
    const crash = main?.trace.changedErrorHandlers ? await crashAfterError(context, true) : null;
    return crash && !(await crashAfterError(context, false)) ? crash : null;
  },
});

async function crashAfterError(
  { open, turnsIn, fixtures }: ScenarioContext,
  hasPlugin: boolean,
): Promise<string | null> {
  const project = await open({
    ...(!hasPlugin && { subject: false }),
    plugins: [{ source: NEIGHBOUR_SOURCE, options: { slips: true } }],
  });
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
