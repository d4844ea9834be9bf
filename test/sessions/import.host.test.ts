import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importSession } from "../../harness/record/imported/history.js";
import { assay, oneLineOrBoth } from "../support/assay.js";
import { FORMATS } from "./exports.js";
import { keep, keptCalls, runCases, suiteWith } from "./support.js";

const calls = [
  ["shell", { command: "npm test" }, "3 failed\n"],
  ["ticket_open", {}, "Opened T-0ld."],
  ["ticket_show", { id: "T-0ld" }, "It is open."],
];

test.each(oneLineOrBoth("2.2.5"))(
  "an imported case gives recorded outputs and follows new ids, on %s",
  async (host) => {
    const folder = suiteWith("tickets.js", host, {
      "a.json": JSON.stringify(FORMATS["1.x"]([{ text: "Go.", calls }])),
    });
    await assay(folder, ["import", "a.json"]);
    const file = join(folder, "cases/a.case.ts");
    writeFileSync(file, `${readFileSync(file, "utf8").slice(0, -"});\n".length)}${keep(folder, "again")}});`);

    expect(await runCases(folder)).toEqual(["passed"]);

    expect(keptCalls(folder, "again").map(({ output }) => output)).toEqual([
      "3 failed\n",
      expect.stringMatching(/^Opened T-\w{8}\.$/),
      "It is open.",
    ]);
    expect(importSession(join(folder, "again.json")).history.actions).toMatchObject([{ text: "Go.", invokes: true }]);
  },
);
