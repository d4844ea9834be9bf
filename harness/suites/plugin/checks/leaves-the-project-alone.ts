import { defineCheck } from "../define.js";
import type { Observations } from "../observations.js";
import changes from "../scenarios/changes.js";
import conversation from "../scenarios/conversation.js";
import { beyond, list, quote } from "../words.js";

export default defineCheck({
  name: "leaves the project alone",
  order: 130,
  why: "Users find changes that they did not make in every project that they open, and commit them.",
  expected: "no file to change during start-up and read-only turns",
  remedy: "Keep state under the user's data or cache folder, and write into a project only when asked to.",
  mayBeDeliberate: true,
  scenarios: [changes, conversation],
  events: ["changes"],
  judge({ plugin, baseline }) {
    const changed = beyond(changesOf(plugin), changesOf(baseline));
    return changed.length > 0 ? [{ observed: `the plugin ${list(changed)}` }] : [];
  },
});

const changesOf = (observations: Observations): string[] =>
  observations.of(changes).map(({ change, path }) => observations.neutral(`${change} ${quote(path)}`));
