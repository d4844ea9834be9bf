import * as vitest from "vitest";
import { describeCell, describeSubject } from "../../driver/fixtures.js";
import { callInCase } from "./attempt.js";
import type { Fixtures } from "./fixtures.js";
import { takenBy } from "./parameters.js";
import { planHook } from "./plan.js";

/** What a hook gets that runs outside any case. */
export type FileFixtures = Pick<Fixtures, "cell" | "params" | "subject">;

export type EachHook<Given = Fixtures> = (hook: (fixtures: Given) => unknown, timeout?: number) => void;
export type AllHook = EachHook<FileFixtures>;

function eachHook(register: typeof vitest.beforeEach): EachHook {
  return (hook, timeout) => {
    const taken = takenBy(hook);
    planHook(taken);
    register(async ({ task }) => {
      const cleanup = await callInCase(task, taken, hook);
      return typeof cleanup === "function" ? () => callInCase(task, [], () => cleanup()) : undefined;
    }, timeout);
  };
}

function allHook(register: typeof vitest.beforeAll): AllHook {
  return (hook, timeout) =>
    register(() => {
      const context = vitest.inject("assay");
      return hook({
        cell: describeCell(context, context.cell.host),
        params: context.params,
        get subject() {
          return describeSubject(context);
        },
        get open() {
          throw new Error("beforeAll and afterAll cannot take `open`: a project ends with its case. Use beforeEach.");
        },
      } as FileFixtures);
    }, timeout);
}

export const beforeEach: EachHook = eachHook(vitest.beforeEach);
export const afterEach: EachHook = eachHook(vitest.afterEach);
export const beforeAll: AllHook = allHook(vitest.beforeAll);
export const afterAll: AllHook = allHook(vitest.afterAll);
