import { call, expect, say, test } from "opencode-assay";
import { deny, TICKET } from "./support.js";

test("a plugin's tool is offered, answers to its name, and is heard", { proves: ["HOST-TOOLS"] }, async ({
  open,
  cell,
}) => {
  const project = await open({ plugins: [TICKET] });
  const steps = [call("ticket", { id: "T-雪" }), call("ticket", { id: "T-0" }), call("tickets"), say("done")];

  const turn = await (await project.session()).prompt("go", steps);

  expect(turn.calls).toMatchObject([
    { tool: "ticket", input: { id: "T-雪" }, output: "ticket T-雪 is open", status: "completed" },
    { tool: "ticket", output: "no such ticket", status: "error" },
    { tool: "tickets", status: "error" },
  ]);
  const tools = await project.tools();
  expect(tools.map(({ name }) => name)).toContain("shell");
  expect(tools.find(({ name }) => name === "ticket")).toMatchObject({
    // 1.x drops `pattern` for OpenAI and Google. Code mode's catalog lacks it too, so there it shows the whole schema.
    schema: { properties: { id: cell.has("code-mode") ? { pattern: "^T-" } : { type: "string" } }, required: ["id"] },
    codeMode: cell.has("code-mode"),
  });
  // Only 1.x gives a server plugin a log and toasts.
  expect(project.logs).toEqual([
    { level: "info", message: "looking for T-雪" },
    { level: "info", message: "looking for T-0" },
    ...(cell.line === 1 ? [{ level: "warn", message: 'no "key" is set\nat=all' }] : []),
  ]);
  expect(project.toasts.at(0)).toEqual(
    cell.line === 1 ? { title: "Tickets", message: "Found T-雪", variant: "success" } : undefined,
  );
});

test("an MCP server's tools are there for the first prompt, and obey a deny", { proves: ["HOST-TOOLS"] }, async ({
  open,
}) => {
  const ran: unknown[] = [];
  const project = await open({
    permissions: [deny("my-notes_wipe")],
    mcp: {
      "my-notes": {
        add: (input) => `note ${ran.push(input)} is kept`,
        wipe: () => ran.push("wipe"),
        fail: () => Promise.reject(new Error("the disk is full")),
      },
    },
  });
  const note = { text: 'café "雪"', tags: ["a"] };
  const steps = [call("my-notes_add", note), call("my-notes_fail"), call("my-notes_wipe"), say("done")];

  const turn = await (await project.session()).prompt("go", steps);

  expect(turn.calls).toMatchObject([
    { tool: "my-notes_add", input: note, output: "note 1 is kept", status: "completed" },
    { tool: "my-notes_fail", output: expect.stringContaining("the disk is full"), status: "error" },
    { tool: "my-notes_wipe", status: "error" },
  ]);
  expect(ran).toEqual([note]);
  const offered = (await project.tools(turn.requests[0])).map(({ name }) => name);
  expect(offered.filter((name) => name.startsWith("my-notes")).sort()).toEqual(["my-notes_add", "my-notes_fail"]);
});
