import { describe, inject, TestRunner, test as vitestTest } from "vitest";
import { z } from "zod";
import { currentCase } from "../../driver/case-run.js";
import type { CaseMeta, Trials } from "../../driver/context.js";
import { type Feature, features } from "../../hosts/features.js";
import { callInCase } from "./attempt.js";
import { caseFile } from "./case-file.js";
import { type Definitions, extendDefinitions, type FixtureOptions } from "./extend.js";
import type { Fixtures } from "./fixtures.js";
import * as hooks from "./hooks.js";
import { type Taken, takenBy } from "./parameters.js";
import { planCase } from "./plan.js";

export interface CaseOptions {
  /** The ids of the requirements that it proves. */
  proves?: string[];
  /** On a host that lacks one of these, the case is `not-applicable`. */
  needs?: Feature[];
  /** In milliseconds. */
  timeout?: number;
  /** In a live suite: how often it runs, and how many of those runs have to pass. */
  trials?: Trials;
}

export type CaseBody<Given = Fixtures> = (fixtures: Given) => unknown;

interface Declare<Body> {
  (title: string, body: Body, options?: CaseOptions | number): void;
  (title: string, options: CaseOptions, body: Body): void;
}

type Fixture<Given, Value> = Value | ((fixtures: Given, use: (value: Value) => Promise<void>) => unknown);
type Builder<Given, Value> = (fixtures: Given, helpers: { onCleanup(cleanup: () => unknown): void }) => Value;

export interface Test<Given = Fixtures> extends Declare<CaseBody<Given>> {
  /** One case for each row. The fixtures follow the row's values. */
  each<Row extends unknown[] | [unknown]>(rows: readonly Row[]): Declare<(...args: [...Row, Given]) => unknown>;
  each<Row>(rows: readonly Row[]): Declare<(row: Row, fixtures: Given) => unknown>;
  for<Row>(rows: readonly Row[]): Declare<(row: Row, fixtures: Given) => unknown>;
  extend<Added extends object>(
    fixtures: {
      [Name in keyof Added]:
        | Fixture<Given & Added, Added[Name]>
        | [Fixture<Given & Added, Added[Name]>, FixtureOptions];
    },
  ): Test<Given & Added>;
  extend<Name extends string, Value>(
    name: Name,
    ...rest: [Builder<Given, Value> | Value] | [FixtureOptions, Builder<Given, Value> | Value]
  ): Test<Given & Record<Name, Awaited<Value>>>;
  /** These work in watch mode. In any other run the case fails. */
  readonly only: Test<Given>;
  readonly skip: Test<Given>;
  todo(title: string): void;
  skipIf(condition: unknown): Test<Given>;
  runIf(condition: unknown): Test<Given>;
  describe: typeof describe;
  beforeEach: hooks.EachHook<Given>;
  afterEach: hooks.EachHook<Given>;
  beforeAll: hooks.AllHook;
  afterAll: hooks.AllHook;
}

type Modifier = "only" | "skip" | "todo" | "fails" | "skipIf" | "runIf";
type Body = (...args: unknown[]) => unknown;

/** What a chain such as `test.extend(…).only` has gathered. */
interface Chain {
  definitions: Definitions;
  modifier?: Modifier;
}

const caseOptions = z.strictObject({
  proves: z.array(z.string()).default([]),
  needs: z.array(z.enum(features)).default([]),
  timeout: z.number().positive().optional(),
  trials: z
    .strictObject({ runs: z.int().positive(), passes: z.int().positive() })
    .refine(({ runs, passes }) => passes <= runs, "More passes than runs")
    .optional(),
});

/** Declares a case. One that does not take the `open` fixture needs no host. */
export const test: Test = createTest({ definitions: new Map() });

function createTest(chain: Chain): Test {
  const modified = (modifier: Modifier): Test => createTest({ ...chain, modifier });
  const conditional = (modifier: Modifier, skips: boolean): Test =>
    inject("assay")?.watch && !skips ? createTest(chain) : modified(modifier);
  const table =
    (kind: "each" | "for") =>
    (...rows: unknown[]) =>
    (title: string, ...rest: unknown[]): void => {
      for (const row of expandTable(kind, rows, title)) declare(chain, row.title, rest, row.values, kind === "each");
    };
  const created = Object.assign((title: string, ...rest: unknown[]) => declare(chain, title, rest), {
    ...hooks,
    describe,
    each: table("each"),
    for: table("for"),
    extend: (...args: unknown[]) => createTest({ ...chain, definitions: extendDefinitions(chain.definitions, args) }),
    skipIf: (condition: unknown) => conditional("skipIf", Boolean(condition)),
    runIf: (condition: unknown) => conditional("runIf", !condition),
  });
  for (const modifier of ["only", "skip", "todo", "fails"] as const) {
    Object.defineProperty(created, modifier, { get: () => modified(modifier) });
  }
  return created as unknown as Test;
}

/** Has vitest read the table and format the titles. */
function expandTable(kind: "each" | "for", table: unknown[], title: string): { title: string; values: unknown[] }[] {
  const rows: { title: string; values: unknown[] }[] = [];
  const collect = (name: string, ...rest: unknown[]): void => {
    const values = (rest.find((each) => typeof each === "function") as Body)() as unknown[];
    rows.push({ title: name, values: kind === "for" ? values.slice(0, 1) : values });
  };
  const collector = TestRunner.createTaskCollector(collect);
  Reflect.apply(collector[kind], collector, table)(title, (...values: unknown[]) => values);
  return rows;
}

function declare(chain: Chain, title: string, rest: unknown[], row: unknown[] = [], isEach = false): void {
  const context = inject("assay");
  if (!context) throw new Error("Cases run through `assay run`, which provides their hosts.");
  if (!caseFile.isCollecting) {
    const remedy = "Declare it while the file is imported, with `await` before whatever it waits for.";
    caseFile.fail(`The case "${title}" was declared too late to run. ${remedy}`);
    return;
  }
  const body = rest.find((each): each is Body => typeof each === "function");
  const given = rest.map((each) => (typeof each === "number" ? { timeout: each } : each === body ? {} : each));
  const parsed = caseOptions.safeParse(Object.assign({}, ...given));
  const refusal = parsed.success
    ? whyRefused(chain, parsed.data, body)
    : `The options of this case are refused: ${z.prettifyError(parsed.error)}`;
  if (!parsed.success || refusal) {
    test(title, () => {
      throw currentCase.getStore()?.trip("refused", refusal ?? "");
    });
    return;
  }
  const { proves, needs, timeout, trials } = parsed.data;
  const { modifier, definitions } = chain;
  // As in vitest, a body of `each` gets only its row, unless it destructures one more parameter.
  const reachable: Taken = body ? takenBy(body, row.length) : [];
  const taken = isEach && reachable === "any" && (body?.length ?? 0) <= row.length ? [] : reachable;
  const args = (fixtures: Fixtures): unknown[] => (isEach && taken.length === 0 ? row : [...row, fixtures]);
  const isOnly = modifier === "only";
  const meta: CaseMeta = { proves, trials, needsHost: false, isOnly, isSkipped: modifier !== undefined && !isOnly };
  const options = { ...(timeout && { timeout }), ...(trials && { repeats: trials.runs - 1, retry: 0 }) };
  vitestTest(title, { ...options, meta: { assay: meta } as object }, async ({ task }) => {
    await callInCase(task, taken, (fixtures: Fixtures) => body?.(...args(fixtures)));
  });
  planCase({ meta, needs, taken, definitions });
}

function whyRefused({ modifier }: Chain, { trials }: CaseOptions, body: Body | undefined): string | undefined {
  const { watch, live } = inject("assay");
  if (modifier === "fails") return "test.fails is refused: it passes on any failure. List a known failure instead.";
  if (modifier && !watch) {
    return `test.${modifier} is refused outside watch mode: a case that does not run proves nothing. Use \`needs\`, a known failure or \`assay run -t\`.`;
  }
  if (trials && !live) return "`trials` is refused outside a live suite: with a scripted model, every run has to pass.";
  return body || modifier ? undefined : "The case has no function to run. Give `test` one after the title.";
}
