import { expect, test } from "vitest";
import { assayJson, bothLines, folderWith, recordsOf } from "../support/assay.js";

// Each case leaves behind all that a project can: a file, a grant, a session and the state of a plugin's module.
const cases = `import { expect, say, shell, test } from "opencode-assay";
const source = \`import { writeFileSync } from "node:fs";
  let loads = 0;
  const note = (directory) => writeFileSync(directory + "/loads", String(++loads));
  export default { id: "counter", setup(ctx) { if (ctx.session) note(ctx.location.directory); }, async server({ directory }) { note(directory); return {}; } };\`;
for (const title of ["a", "b", "c"]) test(title, async ({ open }) => {
  const project = await open({ plugins: [{ source }], permissions: [{ tool: "shell", pattern: "*", effect: "ask" }] });
  const turn = await (await project.session()).prompt("go", [shell("mkdir made"), say("done")], { answers: ["always"] });
  expect([turn.calls[0].exit, turn.permissions.length, await project.read("loads")]).toEqual([0, 1, "1"]);
});`;

test("cases get the same outcomes on a pooled host as in shuffled order on fresh ones", async () => {
  const cwd = folderWith({ "a.case.ts": cases });
  const pooled = await assayJson(cwd, ["run", ...bothLines]);
  const fresh = await assayJson(cwd, ["run", ...bothLines, "--fresh-hosts", "--shuffle", "3"]);
  const order = ({ results }) => results.flatMap((result) => (result.host === "2.2.5" ? result.case : [])).join("");
  expect([pooled, fresh].map(({ results }) => results.map(({ outcome }) => outcome))).toEqual(
    Array(2).fill(Array(6).fill("passed")),
  );
  expect(order(fresh)).not.toBe(order(pooled));
  expect(
    [pooled, fresh].map(({ ledger }) => recordsOf(cwd, ledger).find(({ type }) => type === "cleanup").hostsStarted),
  ).toEqual([2, 6]);
});
