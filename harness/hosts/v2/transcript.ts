import { z } from "zod";
import type { Call, CallStatus, HostEvent, StoredMessage, TurnEnd } from "../types.js";
import { withoutUnset } from "../uptake.js";
import { callIn } from "./code-mode.js";

const failure = z.looseObject({ type: z.string(), message: z.string() });

const state = z.looseObject({
  status: z.string(),
  input: z.unknown().optional(),
  content: z.array(z.looseObject({ text: z.string().optional() })).optional(),
  error: failure.optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
});

const innerCalls = z
  .array(z.object({ tool: z.string(), status: z.string(), input: z.unknown().optional() }))
  .default([]);

export const message = z.looseObject({
  id: z.string(),
  type: z.string(),
  text: z.string().optional(),
  summary: z.string().optional(),
  agent: z.string().optional(),
  model: z.looseObject({ providerID: z.string(), id: z.string() }).optional(),
  error: failure.optional(),
  content: z
    .array(
      z.looseObject({
        type: z.string(),
        text: z.string().optional(),
        id: z.string().optional(),
        name: z.string().optional(),
        state: z.unknown().optional(),
      }),
    )
    .optional(),
});

const ROLES = ["user", "assistant", "synthetic", "compaction"] as const;

/** What was seen of a call's permission prompt. The host stores a plugin's deny as it does the user's decline. */
export type Prompted = "declined" | "perhaps" | "never";

/** Gives nothing for the host's markers, such as `idle` and `agent-switched`. */
export function readMessage(
  raw: z.infer<typeof message>,
  promptOf: (call: string) => Prompted,
): StoredMessage | undefined {
  const role = ROLES.find((each) => each === raw.type);
  const { content = [] } = raw;
  return (
    role && {
      id: raw.id,
      role,
      text: raw.text ?? raw.summary ?? content.flatMap(({ type, text }) => (type === "text" ? text : [])).join("\n"),
      calls: content.flatMap(({ type, id = "", name = "", state: each }) =>
        type === "tool" ? readCall(id, name, state.parse(each), promptOf(id)) : [],
      ),
      agent: raw.agent,
      model: raw.model && `${raw.model.providerID}/${raw.model.id}`,
      error: raw.error && `${raw.error.type}: ${raw.error.message}`,
      raw,
    }
  );
}

export function endOf({ type, data }: HostEvent): TurnEnd {
  if (type.endsWith("succeeded")) return { outcome: "completed" };
  // A plain decline ends the execution with the reason `shutdown`.
  if (type.endsWith("interrupted")) return { outcome: data.reason === "shutdown" ? "declined" : "stopped" };
  const error = failure.parse(data.error);
  return { outcome: "failed", error: `${error.type}: ${error.message}` };
}

function readCall(id: string, tool: string, raw: z.infer<typeof state>, prompt: Prompted): Call {
  const printed = raw.content?.map(({ text }) => text ?? "").join("\n");
  const output = raw.error?.message ?? printed ?? "The call was left without a result.";
  const given = z.record(z.string(), z.unknown()).catch({}).parse(raw.input);
  const status = raw.status === "completed" ? "completed" : failureOf(raw.error?.type, output, prompt);
  const call: Call = { id, tool, input: readInput(tool, given), output, status };
  if (tool === "execute") return unwrap(withInnerCalls(call, raw.metadata ?? {}, prompt));
  if (tool !== "shell" || status !== "completed") return call;
  const exit = z.number().nullable().catch(null).parse(raw.metadata?.exit);
  return { ...call, exit, status: exit === null ? "error" : "completed" };
}

function readInput(tool: string, given: Call["input"]): Call["input"] {
  const { sessionID: resume, ...rest } = given;
  if (tool === "subagent") return withoutUnset({ ...rest, resume });
  return tool === "skill" ? { name: given.id } : given;
}

// `execute` is `completed` when an inner call failed, and has no mark of it when the script caught the error.
function withInnerCalls(call: Call, metadata: Record<string, unknown>, prompt: Prompted): Call {
  const cause = call.status === "aborted" ? "aborted" : failureOf(undefined, call.output, prompt);
  const calls = innerCalls.parse(metadata.toolCalls).map(({ tool, input, status }) => ({
    tool,
    input,
    status: status === "completed" ? ("completed" as const) : cause,
  }));
  const failed = metadata.error === true || calls.some(({ status }) => status !== "completed");
  return { ...call, calls, status: call.status === "completed" && failed ? "error" : call.status };
}

/** Shows a script that stands for a case's `call()` as the call of that tool. */
function unwrap(script: Call): Call {
  const { id, input, output, status, calls } = script;
  const call = callIn(input.code);
  if (!call) return script;
  return { id, ...call, output, status: calls?.find((inner) => inner.status !== "completed")?.status ?? status };
}

function failureOf(type: string | undefined, text: string, prompt: Prompted): CallStatus {
  if (type === "aborted") return /^The user (declined|dismissed)/.test(text) ? "declined" : "aborted";
  if (prompt === "declined") return "declined";
  if (text.startsWith("Permission denied: ") && type !== "unknown") return "denied";
  if (type !== "permission.rejected") return "error";
  // `opencode run` declines on a server of its own.
  return prompt === "never" && !text.includes("non-interactive run") ? "denied" : "declined";
}
