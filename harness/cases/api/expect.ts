import { chai, type ExpectStatic, expect as vitestExpect } from "vitest";
import { additionsOfRequest } from "../../driver/additions.js";
import { type CaseRun, currentCase } from "../../driver/case-run.js";
import { messageOf } from "../../errors.js";
import { caseFile } from "./case-file.js";
import { refuseMisuse } from "./misuse.js";
import { explainSnapshotError, isSnapshotMatcher, pointAtCaller } from "./snapshots.js";

/** chai's assertions that are made by reading a property, as in `.to.be.true`. */
const PROPERTY_MATCHERS =
  /^(ok|true|false|null|undefined|NaN|exists?|empty|[aA]rguments|extensible|sealed|frozen|finite|numeric|callable|iterable|called(Once|Twice|Thrice)?)$/;

/** One call of `expect`. */
interface Expectation {
  caseRun: CaseRun;
  name: string | undefined;
  isSoft: boolean;
  value?: unknown;
  at: string | undefined;
}

/**
 * vitest's `expect`, watched. Only a matcher that ran counts as an assertion. The second argument names the
 * assertion, and where a known failure names it too, the case goes on past its failure.
 */
export const expect: ExpectStatic = new Proxy(vitestExpect, {
  apply: (target, _, [value, name]) => begin(target(value, name), name, false, value),
  get(target, key) {
    const member = Reflect.get(target, key);
    const caseRun = currentCase.getStore();
    if (!caseRun) return member;
    if (key === "soft") return (value: unknown, name?: string) => begin(target(value, name), name, true, value);
    if (key === "poll") return (...args: unknown[]) => begin(member(...args), undefined, false);
    if (key !== "unreachable" && key !== "fail" && key !== "assert") return member;
    return watch(member, { caseRun, name: undefined, isSoft: false, at: callerIn(caseRun.context.root) }, [key]);
  },
});

function begin<Assertion extends object>(
  assertion: Assertion,
  name: string | undefined,
  isSoft: boolean,
  value?: unknown,
): Assertion {
  const caseRun = currentCase.getStore();
  if (!caseRun) return assertion;
  const expectation = { caseRun, name, isSoft, value, at: callerIn(caseRun.context.root) };
  caseRun.withoutMatcher.add(expectation);
  return watch(assertion, expectation, []);
}

function watch<Watched extends object>(
  watched: Watched,
  expectation: Expectation,
  path: string[],
  self?: object,
): Watched {
  const chained = (value: unknown, next: string[], owner?: object): unknown =>
    typeof value === "function" || isAssertion(value) || (owner && typeof value === "object" && value !== null)
      ? watch(value as object, expectation, next, owner)
      : value;
  return new Proxy(watched, {
    get(target, key) {
      if (typeof key !== "string" || key === "__flags") return Reflect.get(target, key);
      if (!PROPERTY_MATCHERS.test(key) || path[0] === "assert") {
        return chained(Reflect.get(target, key), [...path, key], target);
      }
      return chained(
        check(expectation, [...path, key], () => Reflect.get(target, key)),
        [],
      );
    },
    apply: (target, _, args) =>
      chained(
        check(expectation, path, () => callMatcher(expectation, path, target as Matcher, self, args)),
        [],
      ),
  });
}

type Matcher = (...args: unknown[]) => unknown;

function callMatcher(
  { value, name }: Expectation,
  path: string[],
  matcher: Matcher,
  self: object | undefined,
  args: unknown[],
): unknown {
  if (!self || !isSnapshotMatcher(path.at(-1))) {
    const result = Reflect.apply(matcher, self, args);
    if (path.includes("resolves"))
      return Promise.resolve(result).then(async () => refuseMisuse(await value, path, args));
    if (!path.includes("rejects") && !isPending(result)) refuseMisuse(value, path, args);
    return result;
  }
  // The snapshot of a model request is what the plugins added to it.
  const additions = additionsOfRequest.get(Object(value));
  const assertion = additions ? vitestExpect(value, name) : self;
  if (path.at(-1)?.includes("Inline") && path.length === 1) pointAtCaller(assertion);
  if (!additions) return Reflect.apply(matcher, self, args);
  // They take turns, since a snapshot is known by its number within the case.
  const found = lastRequestSnapshot.then(additions);
  lastRequestSnapshot = found.catch(() => {});
  return found.then((added) => {
    chai.util.flag(assertion, "object", added);
    const named = path.at(-1) === "toMatchSnapshot" && args.length === 0 ? ["what plugins add"] : args;
    return Reflect.apply(Reflect.get(assertion, path.at(-1) ?? ""), assertion, named);
  });
}

let lastRequestSnapshot: Promise<unknown> = Promise.resolve();

const isAssertion = (value: unknown): boolean => value instanceof chai.Assertion;

function check(expectation: Expectation, path: string[], match: () => unknown): unknown {
  const { caseRun, name, at } = expectation;
  caseRun.withoutMatcher.delete(expectation);
  const note = (held: boolean): void => {
    caseRun.assertions++;
    caseRun.journal.record({ kind: "assertion", matcher: path.join("."), name, held, at });
  };
  const failed = (error: unknown): void => {
    note(false);
    explainSnapshotError(error);
    onFailure(expectation, error);
  };
  let result: unknown;
  try {
    result = match();
  } catch (error) {
    return failed(error);
  }
  if (path.includes("resolves") || path.includes("rejects") || isPending(result)) {
    return caseRun.track(Promise.resolve(result).then(() => note(true), failed));
  }
  note(true);
  return result;
}

function onFailure({ caseRun, name, isSoft, at }: Expectation, error: unknown): void {
  // Only a comparison can fail in a known way. A misused matcher throws something else.
  const isComparison = error instanceof Error && ("actual" in error || error.name === "AssertionError");
  const known = isComparison ? caseRun.knownFailures.filter((entry) => entry.assertion === name) : [];
  for (const entry of known) caseRun.confirmed.add(entry);
  if (known.length > 0) return;
  if (caseRun.outcome && caseRun.outcome !== "failed") {
    const where = at ? ` at ${at}` : "";
    caseFile.fail(`An assertion${where} failed after the case "${caseRun.name}" had ended: ${messageOf(error)}`);
  } else if (isSoft || caseRun.hasReturned) {
    // Once the body has returned, nothing awaits this assertion, and a throw would reach no one.
    caseRun.softFailures.push(error);
  } else {
    caseRun.trip("caught-assertion", `An assertion failed, and the case caught its error: ${messageOf(error)}`);
    throw error;
  }
}

/** The line of the case that is asserting, as `file:line`. */
function callerIn(root: string): string | undefined {
  const frames = new Error().stack?.split("\n") ?? [];
  const own = frames.find((frame) => frame.includes(`${root}/`) && !/\/(node_modules|dist\/harness)\//.test(frame));
  return own?.slice(own.indexOf(`${root}/`) + root.length + 1).replace(/:\d+\)?$/, "");
}

// vitest hands out thenables that are no promises, and chai throws on reading a property that it lacks.
const isPending = (value: unknown): boolean => typeof value === "object" && value !== null && "then" in value;
