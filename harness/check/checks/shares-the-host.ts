import { defineCheck, type Finding } from "../../record/check.js";
import { lossesBeside, neighboursLosses } from "../../record/losses.js";
import type { OtherProjects } from "../../record/seen.js";
import { list } from "../../record/words.js";

const ONLY_ADD = "Add to what a hook is given, and do not replace it: other plugins have added to it before.";
const LEAVE_ERRORS =
  "Listeners for `uncaughtException` and `unhandledRejection` get the errors of every plugin. Do not exit from yours, and do not remove OpenCode's.";

export default defineCheck({
  name: "shares the host",
  order: 190,
  why: "Most users run several plugins, and cannot tell which of them breaks the others.",
  expected: "the plugin and a well-behaved second one to work in either order",
  remedy: "Keep your own record of what you have done in a session. Other plugins add messages, parts and text too.",
  mayBeDeliberate: true,
  needs: ["other projects", "another plugin's uncaught error"],
  shows: ["other projects"],
  judge: ({ plugin: { seen } }) => judgeSharing(seen["other projects"], seen["another plugin's uncaught error"]),
});

export function judgeSharing(projects: OtherProjects | undefined, crash: string | null | undefined): Finding[] {
  const findings = (projects?.beside ?? []).flatMap((visit, index): Finding[] => {
    const order = `listed ${index === 0 ? "after" : "before"} a second plugin`;
    const own = projects?.control ? lossesBeside(visit, [projects.alone, projects.control]) : [];
    const others = neighboursLosses(visit);
    return [
      ...own.map((loss) => ({ observed: `${order}, ${loss}` })),
      ...(others.length > 0 ? [{ observed: `${order}, it removes that one's ${list(others)}`, remedy: ONLY_ADD }] : []),
    ];
  });
  if (!crash) return findings;
  const observed = `another plugin's uncaught error, which OpenCode survives without this plugin, ends the host: ${crash.split(" Its last")[0]}`;
  return [...findings, { observed, remedy: LEAVE_ERRORS }];
}
