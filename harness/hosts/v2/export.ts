import { z } from "zod";
import { type Entry, type ExportedSession, textOfParts, withBareOutput } from "../exported.js";
import type { Call } from "../types.js";
import { message, readMessage } from "./transcript.js";

const file = z.object({ mime: z.string(), data: z.string().default(""), name: z.string().default("file") });
const stored = message.extend({ files: z.array(file).default([]) });

const document = z.object({
  info: z.object({
    location: z.object({ directory: z.string() }),
    revert: z.object({ messageID: z.string() }).optional(),
  }),
  messages: z.array(stored),
});

/** The messages and parts that are played, and those that the host makes again. */
const KNOWN = /^(user|assistant|compaction|idle|synthetic|system|agent-switched|model-switched|text|reasoning|tool)$/;

export function readV2Export(json: unknown): ExportedSession {
  const { info, messages } = document.parse(json);
  const mark = messages.findIndex(({ id }) => id === info.revert?.messageID);
  const entries = messages.flatMap((each, at) => readEntry(each, mark !== -1 && at >= mark));
  const types = messages.flatMap(({ type, content = [] }) => [type, ...content.map((part) => part.type)]);
  return { directory: info.location.directory, entries, skipped: types.filter((type) => !KNOWN.test(type)) };
}

function readEntry(raw: z.infer<typeof stored>, isUndone: boolean): Entry | [] {
  const { role, text = "", calls = [], agent } = readMessage(raw, () => "perhaps") ?? {};
  if (role === "compaction") return { kind: "compaction", isAutomatic: raw.reason === "auto" };
  if (role === "user") {
    const attachments = raw.files.map(({ name, mime, data }) =>
      mime.startsWith("text/") ? { name, text: Buffer.from(data, "base64").toString() } : { name },
    );
    return { kind: "prompt", text, attachments, isUndone };
  }
  // A turn that is stopped or fails between two responses leaves no other trace.
  if (raw.type === "idle" && raw.outcome !== "succeeded")
    return { kind: "response", text, thought: "", calls, end: raw.outcome === "failed" ? "failed" : "stopped" };
  if (role !== "assistant") return [];
  const end = raw.error && (raw.error.type === "aborted" ? "stopped" : "failed");
  const thought = textOfParts(raw.content ?? [], "reasoning");
  const made = calls.flatMap(unwrapScript).map(withBareOutput);
  return { kind: "response", text, thought, calls: made, end, agent, model: raw.model?.id };
}

/** The calls that a script made, which 1.x can make too. Each has the output of the whole script. */
function unwrapScript(script: Call): Call[] {
  const { id, output, calls = [] } = script;
  if (calls.length === 0) return [script];
  return calls.map(({ tool, input, status }) => ({
    ...{ id, output, status },
    tool: tool.replaceAll(".", "_"),
    input: z.record(z.string(), z.unknown()).catch({}).parse(input),
  }));
}
