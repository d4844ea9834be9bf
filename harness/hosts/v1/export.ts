import { z } from "zod";
import {
  type Entry,
  type ExportedSession,
  linesIn,
  type PromptEntry,
  textOfParts,
  withBareOutput,
} from "../exported.js";
import { type Message, message, readMessage } from "./transcript.js";

const document = z.object({
  info: z.object({ directory: z.string(), revert: z.object({ messageID: z.string() }).optional() }),
  messages: z.array(message),
});

const file = z.object({ mime: z.string(), url: z.string(), filename: z.string().default("file") });

/** The parts that are played, and those that the host makes again. */
const KNOWN = /^(text|reasoning|tool|file|compaction|agent|retry|step-start|step-finish|snapshot|patch)$/;

export function readV1Export(json: unknown): ExportedSession {
  const { info, messages } = document.parse(json);
  const mark = messages.findIndex((each) => each.info.id === info.revert?.messageID);
  const entries = messages.flatMap((each, at) => {
    // After an overflow the host sends the user's last prompt again.
    const isCompacted = messages[at - 1]?.info.error === undefined;
    const isSentAgain =
      each.info.role === "user" && isCompacted && messages[at - 2]?.parts.some(({ overflow }) => overflow === true);
    return isSentAgain ? [] : readEntry(each, mark !== -1 && at >= mark);
  });
  const types = messages.flatMap(({ parts }) => parts.map(({ type }) => type));
  return { directory: info.directory, entries, skipped: types.filter((type) => !KNOWN.test(type)) };
}

function readEntry(raw: Message, isUndone: boolean): Entry | [] {
  const { info, parts } = raw;
  const compaction = parts.find(({ type }) => type === "compaction");
  if (compaction) return { kind: "compaction", isAutomatic: compaction.auto === true };
  if (info.role === "user") {
    const typed = parts.filter(({ synthetic, ignored }) => !synthetic && !ignored);
    const [text, attachments] = [textOfParts(typed, "text"), readAttachments(parts)];
    return text || attachments.length > 0 ? { kind: "prompt", text, attachments, isUndone } : [];
  }
  const { role, text, calls, agent } = readMessage(raw, new Set());
  if (role === "compaction" || info.error?.name === "ContextOverflowError") return [];
  const end = info.error && (info.error.name === "MessageAbortedError" ? "stopped" : "failed");
  const thought = textOfParts(parts, "reasoning");
  return { kind: "response", text, thought, calls: calls.map(withBareOutput), end, agent, model: info.modelID };
}

// The host reads an attached text file, and stores what it read in the part before.
function readAttachments(parts: Message["parts"]): PromptEntry["attachments"] {
  return parts.flatMap((part, at) => {
    if (part.type !== "file") return [];
    const { mime, url, filename: name } = file.parse(part);
    if (!mime.startsWith("text/")) return { name };
    if (url.startsWith("data:")) return { name, text: Buffer.from(url.split(",")[1] ?? "", "base64").toString() };
    const lines = linesIn(parts[at - 1]?.text ?? "");
    return { name, text: lines.map(([, line]) => `${line}\n`).join("") };
  });
}
