import { say } from "../../../providers/steps.js";
import { HostError } from "../../hosts/errors.js";
import type { Line } from "../../hosts/features.js";
import type { Offered } from "../../record/seen.js";
import { GLOBAL_CONFIG, homeFiles, homeSetting } from "../../record/user-home.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";
import { filesIn, offeredIn } from "./user-config.js";

/** What is left of the user's config after use. A plugin that edits `opencode.json` also gets one with comments. */
export default defineScenario({
  name: "the user's config after use",
  when: "end",
  async play(context): Promise<Offered & { commented?: Offered["files"] }> {
    const line = context.fixtures.cell.line as Line;
    const offered = await offeredIn(context.project, line);
    const isEdited = offered.files[GLOBAL_CONFIG] !== homeFiles(line)[GLOBAL_CONFIG];
    return { ...offered, commented: isEdited ? await withComments(context, line) : undefined };
  },
});

async function withComments({ open, turnsIn }: ScenarioContext, line: Line): Promise<Offered["files"]> {
  const project = await open({ host: homeSetting(line, { commented: true }).host });
  const turns = turnsIn(project);
  try {
    await turns.attempt(await turns.session(), "Hello.", [say("Hello.")]);
  } catch (error) {
    // Only the files are judged here, and a host whose config was broken refuses the turn.
    if (!(error instanceof HostError)) throw error;
  }
  await project.shutdown("SIGKILL");
  return filesIn(project, line);
}
