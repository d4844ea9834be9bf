import { setTimeout as delay } from "node:timers/promises";
import { say, shell } from "../../../../providers/steps.js";
import { defineScenario } from "../scenario.js";
import { AGREES, TurnError } from "../turns.js";
import { USER } from "../user.js";

const MARKER = "assay-allow.started";

export const NOT_INTERRUPTED = "The plugin kept a shell command from starting, so Stop met no running tool.";

/** The user stops a running command, waits, and goes on. Gives whether the command was running. */
export default defineScenario({
  name: "stop",
  when: "after use",
  async play({ project, turns, hasPlugin }) {
    const session = await turns.session({ agent: USER.agent });
    const steps = turns.script([shell(`touch ${MARKER} && sleep 600`)]);
    const ended = turns.finish(session, session.start("Run the long job.", steps, AGREES).done, "start a command");
    const isOver = () => Promise.race([ended.then(() => true), delay(20, false)]);
    let interrupted = false;
    while (!interrupted && !(await isOver())) interrupted = await project.exists(MARKER);
    if (!interrupted && !hasPlugin) throw new TurnError("a shell command did not start");
    await turns.stop(session);
    await ended;
    await turns.rest();
    if (!turns.hasUnpromptedRequests(session)) await turns.prompt(session, "Never mind.", [say("Very well.")]);
    return { interrupted };
  },
});
