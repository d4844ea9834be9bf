import { isDeepStrictEqual } from "node:util";

/** Names each value of the written config that the host does not report back. The host may add keys of its own. */
export function findIgnored(written: unknown, reported: unknown, path = ""): string[] {
  if (written === undefined) return [];
  if (isRecord(written) && isRecord(reported)) {
    return Object.entries(written).flatMap(([key, value]) =>
      findIgnored(value, reported[key], path ? `${path}.${key}` : key),
    );
  }
  if (Array.isArray(written) && Array.isArray(reported) && isSubsequence(written, reported)) return [];
  if (isDeepStrictEqual(written, reported)) return [];
  const seen = reported === undefined ? "nothing" : JSON.stringify(reported);
  return [`${path || "the config"} was written as ${JSON.stringify(written)}, and the host has ${seen}`];
}

export const mapValues = <From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));

export const withoutUnset = (record: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));

/** An MCP server's entry in a config, which both lines spell alike. */
export const remoteMcp = (url: string): unknown => ({ type: "remote", url, oauth: false });

/** Splits `provider/name` at its first slash. */
export function splitModel(model: string): [provider: string, name: string] {
  const [provider = "", ...name] = model.split("/");
  return [provider, name.join("/")];
}

/**
 * A text as arguments of `opencode run`, which joins them with spaces and puts quotes around one that holds a space.
 * `--` comes only where it is needed, because 1.x fails on a number after it.
 */
export function wordsOf(text: string): string[] {
  const words = text ? text.split(" ") : [];
  const flag = words.findIndex((word) => word.startsWith("-"));
  return flag === -1 ? words : words.toSpliced(flag, 0, "--");
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function isSubsequence(written: unknown[], reported: unknown[]): boolean {
  let found = 0;
  for (const item of reported) if (found < written.length && findIgnored(written[found], item).length === 0) found++;
  return found === written.length;
}
