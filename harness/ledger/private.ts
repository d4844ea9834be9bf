// A private ledger is made of what is listed here. Whatever is not listed never reaches the disk.
import type { CaseEvent } from "./events.js";
import type { Draft, RecordOf } from "./records.js";
import { secretForms, shortForms, wordPattern } from "./secrets.js";
import type { Text } from "./values.js";

const MARK = "<yours>";
/** A passage of this length is recognised without the rest of its value, as in a quotation that was cut short. */
const PASSAGE = 8;
/** Plain words are in any message by chance, so it takes more of them. */
const PLAIN_PASSAGE = 16;
/** The figures whose text is one of assay's own words. */
const STATES = ["load", "baseline", "effect"];

type Clean = (text: Text) => string;

/** What a private ledger keeps of a record, if anything. `clean` is given every text that may quote a plugin. */
export function keepPublic(record: Draft, clean: Clean): Draft | undefined {
  switch (record.type) {
    case "binary":
    case "plan":
    case "subject":
    case "end":
    case "seal":
      return record;
    case "run":
      return { ...record, private: true, suites: record.suites.map(publicSuite) };
    case "event": {
      const event = publicEvent(record.event, clean);
      return event && { ...record, event };
    }
    case "result":
      return publicResult(record, clean);
    case "problem":
      return { ...record, message: clean(record.message) };
    case "cleanup":
      return { ...record, stragglers: record.stragglers.map(clean), survivors: record.survivors.map(clean) };
    default:
      return undefined;
  }
}

/** The strings and numbers in JSON values and in the texts of files, each whole and in the parts that a plugin may quote. */
export function splitSupplied(supplied: unknown): string[] {
  if (typeof supplied === "number") return [String(supplied)];
  if (typeof supplied === "object") return Object.values(supplied ?? {}).flatMap(splitSupplied);
  if (typeof supplied !== "string") return [];
  const json = parseJson(supplied);
  if (typeof json === "object") return splitSupplied(json);
  const fields = supplied.split(/[\n=:;,&?#/@"'`]|^(?:Bearer|Basic|Token) /i);
  const words = fields.flatMap((field) => field.split(/\s/)).filter((word) => /\d/.test(word));
  const assigned = [...supplied.matchAll(/^[^=:\n]+[=:] *(["']?)(.+?)\1,?\s*$/gm)].map(([, , value = ""]) => value);
  const parts = [...assigned, ...fields, ...words].map((part) => part.trim()).filter((part) => part.length > 2);
  return [supplied.trim(), ...parts].filter((value) => /[\p{L}\p{N}]/u.test(value) || value.length > 2);
}

/** Returns the function that takes addresses, and all that the user supplied, out of a text. */
export function cleaner(supplied: unknown[]): (text: string) => string {
  const values = splitSupplied(supplied);
  const forms = [...new Set([...shortForms(values), ...secretForms(values)].map(foldCase))];
  const passages = new Set(forms.flatMap(listPassages));
  // The longer forms are found by their passages, unless they are a few plain words.
  const whole = wordPattern(forms.filter(({ length }) => length < PLAIN_PASSAGE));
  return (text) => {
    const folded = foldCase(text);
    const hidden = new Uint8Array(text.length);
    for (const [start, end] of findPassages(folded, passages)) hidden.fill(1, start, end);
    for (const { index, 0: found } of folded.matchAll(whole)) hidden.fill(1, index, index + found.length);
    for (const { index, 0: found } of folded.matchAll(/\b(https?|wss?):\/\/[^\s"'\\]+/g))
      hidden.fill(1, index, index + found.length);
    return text.replace(/./gs, (character, at) => (hidden[at] ? (hidden[at - 1] ? "" : MARK) : character));
  };
}

function publicSuite({ options: _options, params: _params, plugins, ...suite }: RecordOf<"run">["suites"][number]) {
  return {
    ...suite,
    plugins: plugins?.map(({ host, subject, name, spelling }) => ({ host, subject, name, spelling })),
  };
}

function publicEvent(event: CaseEvent, clean: Clean): CaseEvent | undefined {
  switch (event.kind) {
    case "assertion":
      return event;
    case "figure":
      return typeof event.value === "number" || STATES.includes(event.name) ? event : undefined;
    case "warning":
      return { kind: "warning", text: clean(event.text) };
    case "coverage": {
      // The host names the hooks. A plugin may name its other parts after an option.
      const parts = event.parts.map(({ kind, name, runs, refused, hint }) => ({
        ...{ kind, runs, refused },
        name: kind === "hook" ? name : clean(name),
        hint: hint && clean(hint),
      }));
      return { kind: "coverage", parts, lookedFor: event.lookedFor?.map(clean) };
    }
    default:
      return undefined;
  }
}

function publicResult(result: Draft<RecordOf<"result">>, clean: Clean): Draft {
  const { type, id, suite, file, case: title, host, bd, dialect, subject, subjects } = result;
  const { outcome, proves, durationMs, reusedFrom, reason, failure, attempts, knownFailures, simulated } = result;
  return {
    ...{ type, id, suite, file, case: title, host, bd, dialect, subject, subjects },
    ...{ outcome, proves, durationMs, reusedFrom, check: result.check, blockedBy: result.blockedBy },
    reason: reason && clean(reason),
    failure: failure && {
      message: clean(failure.message),
      expected: failure.expected && clean(failure.expected),
      observed: failure.observed && clean(failure.observed),
    },
    // An example is a case with the user's options in it, and would not run without them.
    findings: result.findings?.map(({ level, code, message, remedy, history, story }) => ({
      ...{ level, code, message: clean(message), remedy: remedy && clean(remedy) },
      ...{ history: history?.map(clean), story: story?.map(clean) },
    })),
    attempts: attempts?.map(({ outcome, reason }) => ({ outcome, reason: reason && clean(reason) })),
    knownFailures: knownFailures?.map((known) => ({ ...known, reason: clean(known.reason) })),
    simulated: simulated?.map(clean),
  };
}

function findPassages(text: string, passages: Set<string>): [start: number, end: number][] {
  const found: [number, number][] = [];
  for (const [at, passage] of listPassages(text).entries()) {
    if (!passages.has(passage)) continue;
    const last = found.at(-1);
    if (last && at <= last[1]) last[1] = at + PASSAGE;
    else found.push([at, at + PASSAGE]);
  }
  const isPlain = (start: number, end: number) => /^[a-z ]+$/.test(text.slice(start, end)) && text[end] !== "…";
  return found.filter(([start, end]) => end - start >= PLAIN_PASSAGE || !isPlain(start, end));
}

const listPassages = (text: string): string[] =>
  Array.from({ length: text.length - PASSAGE + 1 }, (_, at) => text.slice(at, at + PASSAGE));

// Places in the text must stay as they are, and the lower case of "İ" is longer.
const foldCase = (text: string): string => text.replaceAll("İ", "i").toLowerCase();

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}
