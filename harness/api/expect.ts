import { type ExpectStatic, expect as vitestExpect } from "vitest";
import { messageOf } from "../errors.js";
import { type CaseRun, currentCase } from "./case-run.js";

const ENTRIES = new Set<PropertyKey>(["soft", "poll"]);

/**
 * vitest's `expect`, watched. Only a matcher that ran counts as an assertion. The second argument names the
 * assertion, and where a known failure names it too, the case goes on past its failure.
 */
export const expect: ExpectStatic = new Proxy(vitestExpect, {
  apply: (target, _, args) => watch(Reflect.apply(target, undefined, args), args[1]),
  get(target, key) {
    const member = Reflect.get(target, key);
    return ENTRIES.has(key) ? (...args: unknown[]) => watch(member(...args), undefined) : member;
  },
});

function watch<Assertion extends object>(assertion: Assertion, name: string | undefined, path = ""): Assertion {
  const caseRun = currentCase.getStore();
  if (!caseRun) return assertion;
  return new Proxy(assertion, {
    get(target, key) {
      const member = Reflect.get(target, key);
      if (typeof key !== "string") return member;
      if (typeof member === "function") {
        return (...args: unknown[]) => check(caseRun, `${path}${key}`, name, () => Reflect.apply(member, target, args));
      }
      return typeof member === "object" && member !== null ? watch(member, name, `${path}${key}.`) : member;
    },
  });
}

function check(caseRun: CaseRun, matcher: string, name: string | undefined, match: () => unknown): unknown {
  const at = callerIn(caseRun.context.root);
  const note = (held: boolean): void => {
    caseRun.assertions++;
    caseRun.journal.record({ kind: "assertion", matcher, name, held, at });
  };
  const failed = (error: unknown): void => {
    note(false);
    const known = caseRun.knownFailures.filter((entry) => entry.assertion === name);
    // Only a comparison can fail in a known way. A misused matcher throws something else.
    const isComparison = error instanceof Error && ("actual" in error || error.name === "AssertionError");
    for (const entry of isComparison ? known : []) caseRun.confirmed.add(entry);
    if (isComparison && known.length > 0) return;
    caseRun.trip("caught-assertion", `An assertion failed, and the case caught its error: ${messageOf(error)}`);
    throw error;
  };
  let result: unknown;
  try {
    result = match();
  } catch (error) {
    return failed(error);
  }
  if (/^(resolves|rejects)\./.test(matcher) || result instanceof Promise || isPending(result)) {
    return caseRun.track(Promise.resolve(result).then(() => note(true), failed));
  }
  note(true);
  return result;
}

/** The line of the case that is asserting, as `file:line`. */
function callerIn(root: string): string | undefined {
  const frames = new Error().stack?.split("\n") ?? [];
  const own = frames.find((frame) => frame.includes(`${root}/`) && !/\/(node_modules|dist\/harness)\//.test(frame));
  return own?.slice(own.indexOf(`${root}/`) + root.length + 1).replace(/:\d+\)?$/, "");
}

// vitest hands out thenables that are no promises, and chai throws on reading a property that it lacks.
const isPending = (value: unknown): boolean => typeof value === "object" && value !== null && "then" in value;
