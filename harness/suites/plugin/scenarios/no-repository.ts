import { HostError } from "../../../hosts/errors.js";
import { defineScenario } from "../scenario.js";
import { FOLLOW_UPS } from "../turns.js";
import { FIRST_PROMPT, readNotes } from "../user.js";

/** The user closes the project, and has a turn in a folder that is no git repository. */
export default defineScenario({
  name: "a folder that is no git repository",
  when: "last",
  baseline: false,
  async play({ project, open, include, turnsIn }): Promise<{ directory?: string; unloadError?: string }> {
    try {
      await project.unload();
    } catch (error) {
      if (error instanceof HostError && error.kind === "deadline") return { unloadError: error.message };
      throw error;
    }
    const folder = await open({ beside: project, git: false });
    include(folder);
    const turns = turnsIn(folder);
    await turns.attempt(await turns.session({ allowance: FOLLOW_UPS }), FIRST_PROMPT, readNotes(folder));
    return { directory: folder.directory };
  },
});
