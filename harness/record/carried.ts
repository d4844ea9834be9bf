// Text of one project's files, found in the requests of a project that lacks them.
import { wordsOf } from "./effects.js";
import type { Carried, Visit } from "./seen.js";

/** A shorter word may be in a file and in the plugin's own text by chance. */
const SHORTEST_WORD = 4;

/** `control` is the same turn as `visit`, on a host where no project has the `files`. */
export function findCarried(files: Record<string, string>, visit: Visit, control: Visit): Carried[] {
  if (visit.failure || control.failure) return [];
  const linesOf = ({ effects }: Visit) => effects.flatMap(({ kind, value }) => (kind === "text" ? value : []));
  const usual = new Set(linesOf(control).flatMap(wordsOf));
  const isTelling = (word: string) => word.length >= SHORTEST_WORD && !/\d/.test(word) && !usual.has(word);
  return Object.entries(files).flatMap(([file, text]) => {
    const own = new Set(wordsOf(text).filter(isTelling));
    const line = linesOf(visit).find((each) => wordsOf(each).some((word) => own.has(word)));
    return line ? { file, line } : [];
  });
}
