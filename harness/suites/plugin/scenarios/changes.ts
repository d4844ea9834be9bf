import { defineScenario } from "../scenario.js";

const BEADS_STORE = ".beads/embeddeddolt";

/** The files of the project that have changed after start-up and the read-only turns. */
export default defineScenario({
  name: "changes",
  async play({ project, turns }) {
    await turns.rest();
    const changes = await project.changes({ folders: true });
    // bd writes inside its store even to read it. A store that was not there before is still a change.
    const isNewStore = changes.some(({ path }) => path === BEADS_STORE);
    return (await project.changes()).filter(({ path }) => isNewStore || !path.startsWith(`${BEADS_STORE}/`));
  },
});
