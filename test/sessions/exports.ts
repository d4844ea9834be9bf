// Small exports in each line's format, with only the fields that assay reads.
import { join } from "node:path";
import { folderWith } from "../support/assay.js";

export const DIRECTORY = "/home/ann/my shop";

/** A turn is `{ text, calls: [[tool, input, output]], answer }`, with the names of 2.x. */
export const FORMATS = {
  "1.x": (turns, directory = DIRECTORY) => ({
    info: { slug: "calm-owl", directory },
    messages: turns.flatMap(({ text, calls = [], answer = "Done." }) => [
      { info: { id: "m", role: "user" }, parts: [{ type: "text", text }] },
      ...[...calls.map(v1Call), { type: "text", text: answer }].map((part) => ({
        info: { id: "m", role: "assistant", agent: "build", providerID: "acme", modelID: "big" },
        parts: [{ type: "step-start" }, part],
      })),
    ]),
  }),
  "2.x": (turns, directory = DIRECTORY) => ({
    info: { location: { directory } },
    messages: turns.flatMap(({ text, calls = [], answer = "Done." }) => [
      { id: "m", type: "user", text },
      ...[...calls.map(v2Call), { type: "text", text: answer }].map((part) => ({
        ...{ id: "m", type: "assistant", agent: "build", model: { providerID: "acme", id: "big" } },
        content: [part],
      })),
    ]),
  }),
};

function v1Call([tool, given, output = ""]) {
  const { path: filePath, ...rest } = given;
  const input = /^(read|write|edit)$/.test(tool) ? { filePath, ...rest } : given;
  const state = { status: "completed", input, output, metadata: { exit: 0 } };
  return { type: "tool", callID: "c", tool: tool === "shell" ? "bash" : tool, state };
}

function v2Call([name, input, text = ""]) {
  const state = { status: "completed", input, content: [{ type: "text", text }], metadata: { exit: 0 } };
  return { type: "tool", id: "c", name, state };
}

export const saved = (content) =>
  join(
    folderWith({ "export.json": content.constructor === Object ? JSON.stringify(content, null, 2) : content }),
    "export.json",
  );
