import { isSecretName } from "../../ledger/secrets.js";

const STAND_IN = "withheld-by-assay";
const HOLDS_SECRETS = /^(auth|authorization|bearer|cookie|dsn|pat|pwd|headers|env|environment)$|pass|webhook/i;
const PLAIN_WORDS = /^[a-z ./-]{0,24}$/;

/**
 * For a sandbox that has a network: a plugin's options with a stand-in for every text but a few plain words, and for all
 * that came from `{env:…}` or `{file:…}`. `withheld` names those options.
 */
export function withholdKeys(
  options: Record<string, unknown>,
  substituted: string[] = [],
): { options: Record<string, unknown>; withheld: string[] } {
  const withheld: string[] = [];
  const visit = (value: unknown, path: string[]): unknown => {
    if (Array.isArray(value)) {
      // In a command line, a key follows its flag.
      const flagBefore = (index: number) => /^--?([\w-]+)$/.exec(String(value[index - 1]))?.slice(1) ?? [];
      return value.map((item, index) => visit(item, [...path, ...flagBefore(index)]));
    }
    if (typeof value === "object" && value !== null) {
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, visit(inner, [...path, key])]));
    }
    const text = String(value);
    const isReferenced = substituted.some((each) => text.includes(each) || each.includes(`"${text}"`));
    const isNamedSo = path.some((name) => isSecretName(name) || HOLDS_SECRETS.test(name));
    const mayBeKey = typeof value === "string" && value !== "" && (isNamedSo || !PLAIN_WORDS.test(value));
    if (!isReferenced && !mayBeKey) return value;
    withheld.push(path.join("."));
    const isAddress = /^https?:/.test(text) || /(url|endpoint)$/i.test(path.at(-1) ?? "");
    return isAddress ? `https://${STAND_IN}.invalid/` : STAND_IN;
  };
  return { options: visit(options, []) as Record<string, unknown>, withheld: [...new Set(withheld)] };
}

/** A spec without the login or the query that a URL may carry. */
export const withoutLogin = (spec: string): string => spec.replace(/(?<=:\/\/)[^/]*@|(?<=:\/\/.*)\?.*/g, "");
