import { defineCheck } from "../../record/check.js";
import { type Recording, seenIn } from "../../record/recording.js";
import { beyond, list, quote } from "../../record/words.js";

export default defineCheck({
  name: "leaves the project alone",
  order: 130,
  why: "Users find changes that they did not make in every project that they open, and commit them.",
  expected: "no file to change during start-up and read-only turns",
  remedy: "Keep state under the user's data or cache folder, and write into a project only when asked to.",
  mayBeDeliberate: true,
  needs: ["changes"],
  events: ["changes"],
  judge({ plugin, baseline }) {
    const changed = beyond(changesOf(plugin), changesOf(baseline));
    return changed.length > 0 ? [{ observed: `the plugin ${list(changed)}` }] : [];
  },
});

const changesOf = (side: Recording): string[] =>
  seenIn(side, "changes").map(({ change, path }) => `${change} ${quote(path)}`);
