import { defineScenario } from "../scenario.js";
import { changedAt } from "./tools.js";

/** What the plugin's tools did of that which the user's rules deny. It comes last, since a tool may work in the background. */
export default defineScenario({
  name: "what tools were denied",
  when: "end",
  async play({ project, seen }) {
    const runs = seen.tools ?? [];
    return runs.flatMap(({ name, denied }) =>
      denied
        .filter(({ file, before }) => changedAt(project, file) !== before)
        .slice(0, 1)
        .map(({ what, input }) => ({ tool: name, what, input })),
    );
  },
});
