import type { Run } from "../bd/run.js";
import { isObject, parseJson } from "../values.js";
import { isIssue } from "./replies.js";

export interface Refusal {
  reason: (typeof wordings)[number][0];
  holder?: string;
}

// The first group, where there is one, is the holder. `policy` must follow the other wordings of `cannot close`.
const wordings = [
  ["held-by-other", /issue already claimed: already assigned to "([^"]*)"/],
  ["held-by-other", /issue already claimed by (.+?)(?: \(|; | — |$)/m],
  ["held-by-other", /cannot close \S+: assignee is "([^"]*)"/],
  ["not-claimable", /issue not claimable/],
  ["not-found", /no issue found matching|issue not found|parent issue \S+ not found/],
  ["ambiguous-id", /ambiguous (?:issue )?ID/],
  ["blocked", /cannot close blocked issue|blocked by open issues|open child issue\(s\)|gate condition not satisfied/],
  [
    "policy",
    /^cannot close|^cannot modify (?:template|pinned|hooked)|not allowed in read-only mode|description is required/,
  ],
  ["store-unavailable", /failed to open database|no beads database found|database not initialized/],
  ["store-unavailable", /workspace is frozen for migration|schema version mismatch: database is at/],
] as const;

export const reasons: string[] = [...new Set(wordings.map(([reason]) => reason))];

const lead = /^Error(?: (?:claiming|resolving) \S+)?: /;
// These name the issue, and what follows them is bd's own verdict on it.
const frame = /^(?:Error (?:claiming|resolving)|cannot close|resolving ID) \S+:/;
const commitError = /failed to commit|commit failed|dolt commit|committing/i;

/** Finds proof that bd turned a write down and changed nothing. `given` holds the caller's texts, which bd may echo. */
export function findRefusal(run: Run, given: string[]): Refusal | undefined {
  if (run.end !== "exit" || run.code === 0 || mayHoldIssue(run.stdout)) return undefined;
  const errors = errorsOf(run);
  const isEcho = (words: string) => given.some((text) => text.includes(words));
  // A commit fails after the change, whatever its cause is said to be.
  if (errors.some((error) => commitError.test(error))) return undefined;

  for (const error of errors) {
    const framed = frame.exec(error);
    const trusted = framed !== null && !isEcho(framed[0]);
    for (const [reason, wording] of wordings) {
      const [words, holder] = wording.exec(error.replace(lead, "")) ?? [];
      if (words === undefined) continue;
      const fixedWords = holder ? words.slice(0, words.lastIndexOf(holder)) : words;
      if (trusted || !isEcho(fixedWords)) return holder ? { reason, holder } : { reason };
    }
  }
  return undefined;
}

// Output that does not parse may be a record that was cut off.
function mayHoldIssue(stdout: string): boolean {
  if (stdout.trim() === "") return false;
  const reply = parseJson(stdout);
  return reply === undefined || [reply].flat().some(isIssue);
}

function errorsOf({ stdout, stderr }: Run): string[] {
  const lines = stderr.trimEnd().split(/\r?\n/);
  // A JSON object that ends stderr is on the last line, or indented from a line of its own.
  const start = lines.findLastIndex((line) => line.startsWith("{"));
  const ending = start === -1 ? undefined : parseJson(lines.slice(start).join("\n"));
  const [failed] = isObject(ending) && Array.isArray(ending.failed) ? ending.failed : [];
  const structured = [failed, parseJson(stdout), ending].flatMap((reply) =>
    isObject(reply) && typeof reply.error === "string" ? [reply.error] : [],
  );
  const plain = lines.slice(0, ending === undefined ? undefined : start);
  return [...structured, ...plain.filter((line) => !/^(?:\s|[{}"]|warning\b|hint\b)/i.test(line))];
}
