import { linesOf } from "../added-text.js";
import { defineCheck, type Finding } from "../define.js";
import type { Visit } from "../losses.js";
import otherProjects, { type OtherProjects } from "../scenarios/other-projects.js";
import { quote } from "../words.js";

export default defineCheck({
  name: "keeps projects apart",
  order: 180,
  why: "One host serves all the projects that a user has open, so the model is told of the wrong one, and may act on it.",
  expected: "no project's path or text in the requests of another",
  remedy:
    "Keep a project's state inside the function that is called for that project, not in the module or in `process.env`, and use the directory that it is given, not `process.cwd()`.",
  mayBeDeliberate: true,
  scenarios: [otherProjects],
  judge: ({ plugin }) => judgeProjects(plugin.of(otherProjects)),
});

export function judgeProjects({ alone, beside, control, tools }: OtherProjects): Finding[] {
  if (control?.failure && beside.every(({ failure }) => failure)) {
    const remedy =
      "The host sets a plugin up once for each project, in one process. Share a fixed port or a lock between them.";
    return [{ observed: `in a second project of the same host, ${control.failure}`, remedy }];
  }
  const visits = [alone, ...beside, ...(control ? [control] : []), ...tools];
  const marks = [...new Set(visits.map(({ mark }) => mark))];
  const leaks = visits.flatMap((visit) => marks.flatMap((mark) => (mark === visit.mark ? [] : leakOf(visit, mark))));
  // One cause shows in every pair of projects.
  return leaks.slice(0, 1).map((observed) => ({ observed }));
}

function leakOf({ mark, requests }: Visit, other: string): string[] {
  const lines = requests.flatMap(({ text, headers }) => [
    ...linesOf(text),
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
  ]);
  const line = lines.find((each) => each.includes(other));
  if (!line) return [];
  const excerpt = line.slice(Math.max(0, line.indexOf(other) - 200));
  return [`a request of the project ${quote(mark)} holds the path or text of ${quote(other)}: ${quote(excerpt, 300)}`];
}
