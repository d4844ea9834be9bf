import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assayJson, folderWith, recordsOf } from "../support/assay.js";

test.each(["c#", "why? #2"])(
  "under a folder named %s, cases run, are reused, and are stored for replay",
  async (name) => {
    const cwd = join(folderWith(), name, "project");
    const files = folderWith({
      "assay.config.ts": 'export default { suites: { all: { files: "*.case.ts" } } };',
      "lib.ts": 'export const word: string = "good";',
      "data.txt": "good",
      "a.case.ts": `import { readFileSync } from "node:fs";
      import { expect, test } from "opencode-assay";
      import { word } from "./lib.js";
      test("reads", () => expect(readFileSync("data.txt", "utf8")).toBe(word));`,
    });
    cpSync(files, cwd, { recursive: true });
    const run = () => assayJson(cwd, ["run", "--host", "2.2.5"]);

    const [first, second] = [await run(), await run()];
    writeFileSync(join(cwd, "data.txt"), "bad");
    const third = await run();

    expect([first, second, third].map(({ verdict }) => verdict)).toEqual(["qualified", "qualified", "not-qualified"]);
    expect(second.results[0].reusedFrom).toBeTruthy();
    const records = recordsOf(cwd, third.ledger);
    expect(records.filter(({ type }) => type === "source").map(({ path }) => path)).toEqual(
      expect.arrayContaining(["a.case.ts", "data.txt", "lib.ts"]),
    );
    expect(JSON.stringify(records)).toContain('"a.case.ts:4"');
    expect(JSON.stringify(records)).not.toContain("assay-link");
  },
);
