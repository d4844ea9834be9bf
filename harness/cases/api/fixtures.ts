import type { TestContext } from "vitest";
import type { Fixtures as DriverFixtures } from "../../driver/fixtures.js";

type VitestFixture = "task" | "signal" | "expect" | "annotate" | "onTestFailed" | "onTestFinished";

/** What the body of a case can take. */
export interface Fixtures extends DriverFixtures, Pick<TestContext, VitestFixture> {}
