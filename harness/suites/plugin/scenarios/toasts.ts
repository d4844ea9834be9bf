import { defineScenario } from "../scenario.js";

/** Counts the toasts that the plugin showed in all the other scenarios. */
export default defineScenario({
  name: "toasts",
  when: "end",
  baseline: false,
  play: async ({ project }) => project.toasts.length,
});
