import { type BdReply, expect, type Issue, type Seed, type Tracker } from "opencode-assay";
import semver from "semver";

export const CONTRACT = { proves: ["PLG-Q-4"] };
export const [ALICE, BOB] = ["opencode:build:5e72e18da24c", "opencode:plan:0123456789ab"];

/** Picks this version's own answer, where 1.0.5 and 1.3.1 differ. */
export const byVersion = <Old, New>(bd: Tracker, old: Old, current: New): Old | New =>
  semver.lt(bd.version, "1.3.1") ? old : current;

export async function seeded(tracker: () => Promise<Tracker>, ...seeds: (Seed | string)[]): Promise<Tracker> {
  const bd = await tracker();
  await bd.seed(...seeds);
  return bd;
}

/** Runs a read with the flags that the plugin adds, and any text that it puts after `--`. */
export const read = (bd: Tracker, argv: string[], text?: string): Promise<BdReply> =>
  bd.run([...argv, "--json", "--sandbox", ...(text === undefined ? [] : ["--", text])]);

export const write = (bd: Tracker, argv: string[], actor = ALICE): Promise<BdReply> =>
  bd.run([...argv, "--json", "--actor", actor, "--sandbox"]);

export const create = (bd: Tracker, title: string, ...flags: string[]): Promise<BdReply> =>
  write(bd, ["create", "--title", title, "--type", "task", "--priority", "2", ...flags]);

export const remember = (bd: Tracker, key: string, text: string): Promise<BdReply> =>
  bd.run(["remember", "--key", key, "--json", "--actor", ALICE, "--sandbox", "--", text]);

/** The JSON of a reply that must have succeeded. */
export function success<Json = Issue>({ exit, stdout, stderr }: BdReply): Json {
  expect({ exit, stderr }).toEqual({ exit: 0, stderr: expect.any(String) });
  return JSON.parse(stdout);
}

export const idsOf = (reply: BdReply): string[] => (success<Issue[] | null>(reply) ?? []).map(({ id }) => id).sort();

/** The record in the one-record array that `show`, `update` and `close` print. */
export function recordOf(reply: BdReply): Issue {
  const records = success<[Issue]>(reply);
  expect(records).toHaveLength(1);
  return records[0];
}

export type Place = "failed[0]" | "stdout JSON" | "stderr JSON" | "stderr line";

/**
 * Asserts exit 1, no record, and the error in one of the four places where the plugin looks. `place` is where 1.0.5
 * puts it. For 1.3.1 it is `current` where a run has shown that, and otherwise any of the four.
 */
export function expectRefusal(bd: Tracker, reply: BdReply, error: RegExp, place: Place, current?: Place): void {
  const errors = errorsOf(reply);
  const where = byVersion(bd, place, current);
  expect(reply.exit).toBe(1);
  expect(reply.stdout).not.toMatch(/"id":/);
  expect(where ? (errors[where] ?? "") : Object.values(errors).join("\n")).toMatch(error);
}

function errorsOf({ stdout, stderr }: BdReply): Record<Place, string | undefined> {
  const lines = stderr.trimEnd().split("\n");
  const object = lines.lastIndexOf("{");
  return {
    "failed[0]": parse(lines.at(-1))?.failed?.[0]?.error,
    "stdout JSON": parse(stdout)?.error,
    "stderr JSON": object < 0 ? undefined : parse(lines.slice(object).join("\n"))?.error,
    "stderr line": lines.filter((line) => !/^[{}\s]/.test(line)).join("\n"),
  };
}

const parse = (text = ""): { error?: string; failed?: { error: string }[] } | undefined =>
  text.startsWith("{") ? JSON.parse(text) : undefined;
