import type { Conversation, Message, ModelRequest } from "../../providers/types.js";
import type { Call } from "../hosts/types.js";
import type { CaseEvent } from "../ledger/events.js";

export function requestEvent(request: Omit<ModelRequest, "raw" | "text">, raw: string): CaseEvent {
  const { index, session, purpose, dialect, model } = request;
  const url = request.url.startsWith("http://127.0.0.1:") ? undefined : request.url.replace(/\?.*/s, "");
  return { kind: "request", index, session, purpose, dialect, model, url, text: layOut(request), raw };
}

export function callEvent(session: string, { tool, input, output, status, exit, calls }: Call): CaseEvent {
  const inner = calls?.map((call) => ({ tool: call.tool, status: call.status }));
  return { kind: "call", session, tool, input: JSON.stringify(input), output, status, exit, calls: inner };
}

/** One layout for every dialect, in which a request that extends the last one differs only at its end. */
function layOut({ tools, system, messages }: Conversation): string {
  return [
    ...tools.map(({ name, description, schema }) => `[tool ${name}]\n${description}\n${JSON.stringify(schema)}`),
    ...system.map((text) => `[system]\n${text}`),
    ...messages.map(layOutMessage),
  ].join("\n\n");
}

function layOutMessage({ role, text, calls = [] }: Message): string {
  const lines = calls.map(({ name, input }) => `call ${name} ${JSON.stringify(input)}`);
  return [`[${role === "tool" ? "tool result" : role}]`, text, ...lines].filter(Boolean).join("\n");
}
