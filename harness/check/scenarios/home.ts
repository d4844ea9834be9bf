import { isHostsOwn } from "../../hosts/home.js";
import { listPaths } from "../../sandbox/tree.js";
import { defineScenario } from "../scenario.js";

/** The paths under the user's home at the end, without those that the host keeps for itself. */
export default defineScenario({
  name: "the home folder",
  when: "end",
  hasBaseline: true,
  play: async ({ project }) => listPaths(project.home, "", isHostsOwn),
});
