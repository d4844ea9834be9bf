import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { assayJson, folderWith, HOSTS } from "../support/assay.js";

const files = {
  "AGENTS.md": "Be brief.\n",
  ".agents/skills/release/SKILL.md": "---\nname: release\ndescription: How to release\n---\nTag it.\n",
};

/** An endpoint whose model loads a skill when asked to, and writes a file when asked to read one. */
async function startEndpoint() {
  const server = createServer(async (request, response) => {
    const last = (await json(request)).messages.at(-1);
    const asked = last.role === "user" ? JSON.stringify(last.content) : "";
    const wanted = [
      ["Load the skill", "skill", { name: "release", id: "release" }],
      ["Change nothing", "write", { path: "notes.txt", content: "x" }],
    ].find(([cue]) => asked.includes(cue));
    const call = wanted && {
      index: 0,
      id: "c1",
      type: "function",
      function: { name: wanted[1], arguments: JSON.stringify(wanted[2]) },
    };
    const choices = [
      { delta: call ? { tool_calls: [call] } : { content: "Done." } },
      { delta: {}, finish_reason: call ? "tool_calls" : "stop" },
    ];
    response.setHeader("content-type", "text/event-stream");
    response.end(
      `${choices.map((choice) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`).join("")}data: [DONE]\n\n`,
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/v1`;
}

test("with --live the endpoint's model takes the turns, and is judged by what it did", async () => {
  const env = {
    ASSAY_LIVE_URL: await startEndpoint(),
    ASSAY_LIVE_MODEL: "any",
    ASSAY_LIVE_KEY: "key-of-this-test-0123456789",
  };
  const { result } = await assayJson(folderWith(files), ["check", ".", "--live", "--host", HOSTS[1]], { env });

  expect(result("the instructions reach the model").outcome).toBe("passed");
  expect(result("each skill loads").outcome).toBe("passed");
  expect(result("a read-only turn leaves the tree the same")).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("notes.txt"),
  });
});
