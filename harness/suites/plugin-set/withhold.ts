import { isSecretName } from "../../ledger/secrets.js";

const STAND_IN = "withheld-by-assay";
const HOLDS_SECRETS = /^(auth|authorization|bearer|cookie|dsn|pat|pass|pwd|headers|env|environment)$|webhook/i;
const REFERENCE = /\{(env|file):[^}]+\}/;
// A long run of letters and digits, a known prefix, or an address that carries a login or a query.
const LOOKS_SECRET =
  /(?=[\w+=]*\d)(?=[\w+=]*[a-z])[\w+=]{20}|\b(sk|pk|rk|gh[pousr]|glpat|xox[a-z]|npm|hf)[-_][\w-]{8}|\bbearer \S|\b[\da-f]{8}(-[\da-f]{4}){3}-|:\/\/[^/\s]*@|:\/\/\S*\?\S*=/i;

/**
 * A plugin's options with a stand-in for every text that may be a key, and for every `{env:…}` and `{file:…}`, which are
 * never read. `withheld` names those options.
 */
export function withholdKeys(options: Record<string, unknown>): {
  options: Record<string, unknown>;
  withheld: string[];
} {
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
    if (typeof value !== "string" || !mayBeKey(value, path)) return value;
    withheld.push(path.join("."));
    const isAddress = /^https?:/.test(value) || /(url|endpoint)$/i.test(path.at(-1) ?? "");
    return isAddress ? `https://${STAND_IN}.invalid/` : STAND_IN;
  };
  return { options: visit(options, []) as Record<string, unknown>, withheld: [...new Set(withheld)] };
}

function mayBeKey(value: string, path: string[]): boolean {
  const names = [...path, ...(/^-*([\w-]+)=./.exec(value)?.slice(1) ?? [])];
  const isNamedSo = names.some((name) => isSecretName(name) || HOLDS_SECRETS.test(name));
  return value !== "" && (isNamedSo || REFERENCE.test(value) || LOOKS_SECRET.test(value));
}

/** A spec without the login or the query that a URL may carry. */
export const withoutLogin = (spec: string): string => spec.replace(/(?<=:\/\/)[^/]*@|(?<=:\/\/.*)\?.*/g, "");
