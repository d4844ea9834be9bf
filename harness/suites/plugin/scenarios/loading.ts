import { defineScenario } from "../scenario.js";

/** The host starts a project with the plugin exactly as it is published. `host("untouched")` says how that went. */
export default defineScenario({
  name: "loading",
  host: "untouched",
  when: "start",
  baseline: false,
  play: ({ project }) => project.plugins(),
});
