import { z } from "zod";
import { fromV1Name } from "../tool-names.js";
import type { Call, CallStatus, StoredMessage, TurnEnd } from "../types.js";
import { withoutUnset } from "../uptake.js";

const state = z.looseObject({
  status: z.string(),
  input: z.record(z.string(), z.unknown()).default({}),
  output: z.string().optional(),
  error: z.string().optional(),
  metadata: z.looseObject({ exit: z.number().nullish() }).optional(),
});

const part = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  synthetic: z.boolean().optional(),
  tool: z.string().optional(),
  callID: z.string().optional(),
  state: state.optional(),
});

export const message = z.object({
  info: z.looseObject({
    id: z.string(),
    role: z.enum(["user", "assistant"]),
    agent: z.string().optional(),
    providerID: z.string().optional(),
    modelID: z.string().optional(),
    summary: z.unknown().optional(),
    time: z.looseObject({ completed: z.number().optional() }).optional(),
    error: z
      .object({ name: z.string(), data: z.looseObject({ message: z.string().optional() }).optional() })
      .optional(),
  }),
  parts: z.array(part),
});
export type Message = z.infer<typeof message>;

export function readMessage(raw: Message, declined: Set<string>): StoredMessage {
  const { info, parts } = raw;
  const texts = parts.filter(({ type }) => type === "text");
  const isSynthetic = info.role === "user" && texts.every(({ synthetic }) => synthetic);
  return {
    id: info.id,
    role: info.summary === true ? "compaction" : isSynthetic ? "synthetic" : info.role,
    text: texts.map(({ text }) => text).join("\n"),
    calls: parts.flatMap(({ tool, callID, state }) =>
      tool && callID && state ? readCall(callID, tool, state, declined) : [],
    ),
    agent: info.agent,
    model: info.modelID && `${info.providerID}/${info.modelID}`,
    error: info.error && `${info.error.name}: ${info.error.data?.message ?? ""}`,
    raw,
  };
}

/** How a turn ended, from its last message. */
export function endOf(last: Message, declined: Set<string>): TurnEnd {
  const { error, calls } = readMessage(last, declined);
  if (last.info.error?.name === "MessageAbortedError") return { outcome: "stopped" };
  if (error) return { outcome: "failed", error };
  return { outcome: calls.some(({ status }) => status === "declined") ? "declined" : "completed" };
}

function readCall(id: string, tool: string, raw: z.infer<typeof state>, declined: Set<string>): Call {
  const output = raw.output ?? raw.error ?? "The call was left without a result.";
  // An unknown or hidden tool, or broken arguments, is stored as a completed call to `invalid`.
  if (tool === "invalid") return { id, tool: fromV1Name(String(raw.input.tool)), input: {}, output, status: "error" };
  const { filePath: path, subagent_type: agent, task_id: resume, ...rest } = raw.input;
  const isOwn = ["read", "write", "edit", "task"].includes(tool);
  const input = isOwn ? { ...rest, ...withoutUnset({ path, agent, resume }) } : raw.input;
  const call = { id, tool: fromV1Name(tool), input, output };
  if (raw.status !== "completed") return { ...call, status: failureOf(output, declined.has(id)) };
  if (tool !== "bash") return { ...call, status: "completed" };
  // The shell is `completed` after a time-out or Stop too.
  const exit = raw.metadata?.exit ?? null;
  const cutShort = /User aborted the command/.test(output) ? "aborted" : "error";
  return { ...call, exit, status: exit === null ? cutShort : "completed" };
}

function failureOf(error: string, wasDeclined: boolean): CallStatus {
  if (/^(Tool execution aborted|Cancelled|Task cancelled)/.test(error)) return "aborted";
  if (wasDeclined || /^The user (rejected permission|dismissed)/.test(error)) return "declined";
  return error.startsWith("The user has specified a rule") ? "denied" : "error";
}
