import type { Result } from "../ledger/records.js";

/** The checks of a plugin, the most harmful failure first. A ledger of any format is reported in this order. */
export const CHECKS_BY_HARM: string[] = [
  // The plugin or the session does not work, or the user is exposed.
  "loads",
  "starts",
  "respects permissions",
  "keeps secrets",
  "valid tools",
  "keeps the turn",
  "hooks hold",
  "recovers",
  "works offline",
  "keeps the user's config",
  "keeps projects apart",
  "stays in the project",
  "one system message",
  "keeps the screen",
  // A feature is lost.
  "no breaking change",
  "hooks are called",
  "tools answer",
  "agents and commands work",
  "same on both lines",
  "shares the host",
  "imports under Node",
  "runs under Node",
  // The user pays more, or gets worse answers.
  "comes to rest",
  "keeps the cache",
  "keeps the host's instructions",
  "survives compaction",
  "survives a restart",
  "keeps sessions apart",
  "survives an undo",
  "survives a fork",
  // It is untidy.
  "cleans up",
  "leaves the project alone",
  "keeps quiet",
];

/** A user's case may have any title, so the name alone does not tell. */
export const isPluginCheck = ({ check, case: name }: Result): boolean => !!check && CHECKS_BY_HARM.includes(name);

/** Other cases follow the checks, in the order that they had. */
export const sortByHarm = (results: Result[]): Result[] => results.toSorted((one, other) => rank(one) - rank(other));

const rank = (result: Result): number =>
  isPluginCheck(result) ? CHECKS_BY_HARM.indexOf(result.case) : CHECKS_BY_HARM.length;
