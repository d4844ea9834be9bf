import type { Effect, Rule } from "./types.js";
import { instantiate, matches } from "./wildcard.js";

export const effects = ["allow", "ask", "deny"] as const satisfies Effect[];

/** The rule that decides a call: the last that matches. Without one, the host's defaults decide. */
export const resolve = <R extends Rule>(rules: readonly R[], tool: string, resource: string): R | undefined =>
  rules.findLast((rule) => matches(rule.tool, tool) && matches(rule.pattern, resource));

/** A rule that really keeps some use of the tool from being allowed, and is not undone by later ones. */
export function findRestriction<R extends Rule>(rules: readonly R[], tool: string): R | undefined {
  const relevant = rules.filter((rule) => matches(rule.tool, tool));
  for (const rule of relevant.filter(({ effect }) => effect !== "allow")) {
    for (const resource of examplesOf(rule.pattern)) {
      const decisive = resolve(relevant, tool, resource);
      if (decisive && decisive.effect !== "allow") return decisive;
    }
  }
  return undefined;
}

/** Whether later rules leave nothing of a deny. */
export const isUndone = (rules: readonly Rule[], deny: Rule): boolean =>
  examplesOf(deny.pattern).every(
    (resource) => resolve(rules, instantiate(deny.tool, "\0"), resource)?.effect !== "deny",
  );

// No pattern contains a NUL, so a later rule that matches these examples does so with wildcards of its own.
function examplesOf(pattern: string): string[] {
  const forms = pattern.endsWith(" *") ? [pattern, pattern.slice(0, -2)] : [pattern];
  return forms.flatMap((form) => [
    instantiate(form, "\0".repeat(64)),
    instantiate(form, "\0"),
    instantiate(form.replaceAll("*", ""), "\0"),
  ]);
}
