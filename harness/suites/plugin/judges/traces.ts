import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Side } from "../survey/side.js";
import type { Survey } from "../survey/survey.js";
import type { Finding } from "../table.js";
import { beyond, list, quote } from "./words.js";

const BEADS_STORE = ".beads/embeddeddolt";

export function judgeOutput(survey: Survey): Finding[] {
  const lines = onlyWithPlugin(survey, ({ output }) => output.stdout.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const mend = "Log through the host (`client.app.log` on 1.x) or to a file outside the project, not with console.log.";
  const printed = lines.map((line) => quote(line.replace(/\n$/, "")));
  return lines.length > 0 ? [{ observed: `it printed ${list(printed)}`, mend }] : [];
}

/** `given` is the project as the user supplied it. */
export function judgeChanges(survey: Survey, given: string): Finding[] {
  // bd writes inside its store even to read it. A store that was not there before is still a change.
  const isStore = (path: string) => path.startsWith(`${BEADS_STORE}/`) && existsSync(join(given, BEADS_STORE));
  const changes = onlyWithPlugin(survey, ({ seen }) =>
    (seen.changes ?? []).filter(({ path }) => !isStore(path)).map(({ change, path }) => `${change} ${quote(path)}`),
  );
  const mend = "Keep state under the user's data or cache folder, and write into a project only when asked to.";
  return changes.length > 0 ? [{ observed: `it ${list(changes)}`, mend }] : [];
}

export function judgeLeftovers(survey: Survey): Finding[] {
  const { endTrouble } = survey.subject;
  if (endTrouble) {
    return [
      { observed: `the host cannot end in order: ${quote(endTrouble)}`, mend: "Let the clean-up return promptly." },
    ];
  }
  const left = onlyWithPlugin(survey, ({ leftovers }) => leftovers);
  const mend = "Kill each child in the `dispose` hook on 1.x, and in the function that `setup` returns on 2.x.";
  return left.length > 0
    ? [{ observed: `${list(left.map((command) => quote(command)))} outlived the host`, mend }]
    : [];
}

function onlyWithPlugin({ subject, baseline }: Survey, pick: (side: Side) => string[]): string[] {
  const of = (side: Side) => pick(side).map((item) => side.recording.neutral(item));
  return beyond(of(subject), of(baseline));
}
