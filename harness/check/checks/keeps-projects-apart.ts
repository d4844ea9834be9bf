import { PLAIN_TEXT } from "../../record/actions.js";
import { defineCheck, type Finding } from "../../record/check.js";
import { seenIn } from "../../record/recording.js";
import type { Visit } from "../../record/seen.js";
import { quote } from "../../record/words.js";
export default defineCheck({
  name: "keeps projects apart",
  order: 180,
  why: "One OpenCode process serves all of a user's open projects. The model is told about the wrong project, and may act on that.",
  expected: "no project's path or text in the requests of another",
  remedy:
    "Keep a project's state inside the function that is called for that project, not in the module or in `process.env`, and use the directory that it is given, not `process.cwd()`.",
  mayBeDeliberate: true,
  needs: ["other projects", "supplied files"],
  shows: ["other projects", "supplied files"],
  judge({ plugin }) {
    const { alone, beside, control, tools } = seenIn(plugin, "other projects");
    if (control?.failure && beside.every(({ failure }) => failure)) {
      const remedy =
        "OpenCode runs a plugin's set-up once for each project, in one process. Open a fixed port or take a lock only once, and share it between the projects.";
      return [{ observed: `in a second project of the same host, ${control.failure}`, remedy }];
    }
    const carried = (plugin.seen["supplied files"] ?? []).map(
      ({ file, line }): Finding => ({
        observed: `a request of a project with no ${quote(file)} holds text of that file from another project: ${quote(line, 300)}`,
      }),
    );
    const inGit = [...findLeaks([alone, ...beside, ...(control ? [control] : []), ...tools]), ...carried];
    // What a plugin keeps apart between repositories, it cannot mean to share between other folders.
    const outside = findLeaks(plugin.seen["folders outside git"]?.visits ?? []).map(({ observed }) => ({
      observed: `outside git, ${observed}`,
      remedy:
        'All folders outside git have the project id "global" and the worktree "/". Tell them apart by `directory`.',
    }));
    // One cause shows in every pair of projects.
    return [inGit.find(({ mayBeMeant }) => !mayBeMeant) ?? inGit[0] ?? outside[0] ?? []].flat();
  },
});

function findLeaks(visits: Visit[]): Finding[] {
  const marks = [...new Set(visits.map(({ mark }) => mark))];
  return visits.flatMap(({ mark, effects }) =>
    effects.flatMap(({ kind, name, value }) => {
      const line = kind === "header" ? `${name}: ${value}` : value;
      const other = kind !== "call" && marks.find((each) => each !== mark && line.includes(each));
      if (!other) return [];
      const excerpt = quote(line.slice(Math.max(0, line.indexOf(other) - 200)), 300);
      return {
        observed: `a request of the project ${quote(mark)} holds the path or text of ${quote(other)}: ${excerpt}`,
        // A tool may keep what it is given for all of a user's projects.
        mayBeMeant: line.includes(`${PLAIN_TEXT}-${other}`),
      };
    }),
  );
}
