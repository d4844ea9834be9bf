import { SCRATCH_PREFIX } from "../../record/actions.js";
import { defineScenario } from "../scenario.js";

const BEADS_STORE = ".beads/embeddeddolt";

/** The files of the project that have changed after start-up and the read-only turns. */
export default defineScenario({
  name: "changes",
  when: "after reading",
  hasBaseline: true,
  async play({ project }) {
    const changes = await project.changes({ folders: true });
    // bd writes inside its store even to read it. A store that was not there before is still a change.
    const isNewStore = changes.some(({ path }) => path === BEADS_STORE);
    return (await project.changes()).filter(
      ({ path }) => !path.startsWith(SCRATCH_PREFIX) && (isNewStore || !path.startsWith(`${BEADS_STORE}/`)),
    );
  },
});
