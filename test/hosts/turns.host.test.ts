import { join } from "node:path";
import { expect, test } from "vitest";
import { assayJson, folderWith, hostFlags, oneLineOrBoth, repository } from "../support/assay.js";

const BAD_INPUT = `import { expect, question, say, test } from "opencode-assay";
const turn = (title, settings, steps, options) => test(title, async ({ open }) => {
  expect(await (await (await open(settings)).session()).prompt("go", steps, options)).toBeDefined();
});
turn("attachment", {}, [say("ok")], { files: ["gone.png"] });
turn("question", {}, [question("Which?", ["a"]), say("ok")]);
turn("reply", {}, [say("ok")], { replies: ["a"] });
turn("server name", { mcp: { "my notes": { add: () => "" } } }, [say("ok")]);
turn("tool", { mcp: { notes: { add: "text" } } }, [say("ok")]);
turn("no TUI", { plugins: [${JSON.stringify(join(repository, "fixtures/probes/screen"))}] }, [say("ok")]);`;

test.each(oneLineOrBoth("2.2.5"))("bad input to a turn fails its case with the cause, on %s", async (host) => {
  const { results } = await assayJson(folderWith({ "a.case.ts": BAD_INPUT }), ["run", ...hostFlags([host])]);

  expect(Object.fromEntries(results.map((each) => [each.case, `${each.outcome}: ${each.reason}`]))).toEqual({
    attachment: expect.stringMatching(/^failed: Cannot attach gone\.png: the project has no such file/),
    question: expect.stringMatching(/^failed: The model asked the user "Which\?".*replies: \["a"\]/),
    reply: expect.stringMatching(/^failed: The turn has more replies than questions/),
    "server name": expect.stringMatching(/^failed: .*Use only letters.*my notes/),
    tool: expect.stringMatching(/^failed: .*Give a function.*notes\.add/),
    "no TUI": expect.stringMatching(/^failed: The plugin probe-screen never ran: it has only a TUI part/),
  });
});
