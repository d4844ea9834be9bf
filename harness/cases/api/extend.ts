// The fixtures of `test.extend`. They are set up inside the case, so that its guards watch them too.
import { type Taken, takenBy } from "./parameters.js";
import { startShared } from "./unawaited.js";

type Values = Record<string, unknown>;
type SetUp = (fixtures: Values, use: (value: unknown) => Promise<void>) => unknown;
type Teardown = () => Promise<unknown>;

export interface FixtureOptions {
  /** Sets it up for every case, also for one that does not take it. */
  auto?: boolean;
  /** With `file` or `worker`, the cases of a file share one value. Such a fixture cannot take `open`. */
  scope?: "test" | "file" | "worker";
}

interface Definition extends FixtureOptions {
  name: string;
  setUp: SetUp;
  taken: Taken;
  /** The definitions that were in force before this one, for a fixture that takes its own name. */
  earlier: Definitions;
}
export type Definitions = ReadonlyMap<string, Definition>;

/** Where fixtures live: their values, and their teardowns, last first. */
export class FixtureScope {
  readonly values = new Map<Definition, unknown>();
  readonly teardowns: Teardown[] = [];

  async tearDown(): Promise<unknown[]> {
    const errors: unknown[] = [];
    for (const teardown of this.teardowns.splice(0)) await teardown().catch((error) => errors.push(error));
    this.values.clear();
    return errors;
  }
}

export const fileScope = new FixtureScope();

/** Takes both forms of vitest: an object of fixtures, or a name, options and a function that returns the value. */
export function extendDefinitions(earlier: Definitions, args: unknown[]): Definitions {
  const added = typeof args[0] === "string" ? [fromBuilder(args)] : Object.entries(args[0] ?? {}).map(fromEntry);
  return new Map([...earlier, ...added.map((each) => [each.name, { ...each, earlier }] as const)]);
}

function fromEntry([name, given]: [string, unknown]): Omit<Definition, "earlier"> {
  const hasOptions = Array.isArray(given) && ["auto", "scope", "injected"].some((key) => key in Object(given[1]));
  const [value, options] = hasOptions ? given : [given, {}];
  if (typeof value === "function") return { ...options, name, setUp: value, taken: takenBy(value) };
  return { ...options, name, setUp: (_, use) => use(value), taken: [] };
}

function fromBuilder([name, ...rest]: unknown[]): Omit<Definition, "earlier"> {
  const [build, options = {}] = rest.toReversed();
  const entry = fromEntry([String(name), [build, { auto: false, ...(options as object) }]]);
  if (typeof build !== "function") return entry;
  const setUp: SetUp = async (fixtures, use) => {
    const cleanups: (() => unknown)[] = [];
    await use(await build(fixtures, { onCleanup: (cleanup: () => unknown) => cleanups.unshift(cleanup) }));
    for (const cleanup of cleanups) await cleanup();
  };
  return { ...entry, setUp };
}

/** The fixtures that these names lead to, the automatic ones included. */
export function withDependencies(taken: Taken, definitions: Definitions): Taken {
  if (taken === "any") return "any";
  const names = new Set([...taken, ...automatic(definitions)]);
  for (const name of names) {
    for (let each = definitions.get(name); each; each = each.earlier.get(name)) {
      if (each.taken === "any") return "any";
      for (const dependency of each.taken) names.add(dependency);
    }
  }
  return [...names];
}

const automatic = (definitions: Definitions): string[] =>
  [...definitions.values()].flatMap(({ name, auto }) => (auto ? name : []));

/** Sets up what a function takes, and adds it to `fixtures`. */
export async function setUpFixtures(
  taken: Taken,
  definitions: Definitions,
  fixtures: Values,
  caseScope: FixtureScope,
): Promise<void> {
  const provide = async (definition: Definition | undefined, path: Definition[]): Promise<void> => {
    if (!definition) return;
    const { name, scope = "test", earlier } = definition;
    if (path.includes(definition)) throw new Error(`The fixture "${name}" depends on itself through another fixture.`);
    const dependencies = definition.taken === "any" ? [] : definition.taken;
    if (scope !== "test" && dependencies.includes("open")) {
      throw new Error(`The fixture "${name}" takes \`open\`, and a project ends with its case. Remove its \`scope\`.`);
    }
    const owner = scope === "test" ? caseScope : fileScope;
    if (!owner.values.has(definition)) {
      for (const each of dependencies) {
        await provide((each === name ? earlier : definitions).get(each), [...path, definition]);
      }
      const setUp = (): Promise<unknown> => start(definition, fixtures, owner);
      owner.values.set(definition, await (owner === caseScope ? setUp() : startShared(setUp)));
    }
    Object.defineProperty(fixtures, name, {
      value: owner.values.get(definition),
      configurable: true,
      enumerable: true,
    });
  };
  for (const name of taken === "any" ? definitions.keys() : [...automatic(definitions), ...taken]) {
    await provide(definitions.get(name), []);
  }
}

function start({ name, setUp }: Definition, fixtures: Values, scope: FixtureScope): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const use = (value: unknown): Promise<void> =>
      new Promise((release) => {
        scope.teardowns.unshift(async () => {
          release();
          await ended;
        });
        resolve(value);
      });
    const ended: Promise<unknown> = (async () => setUp(fixtures, use))();
    ended.then(() => reject(new Error(`The fixture "${name}" returned without calling \`use\`.`)), reject);
  });
}
