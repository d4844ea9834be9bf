import type { Message, ModelRequest } from "../../providers/types.js";
import type { Call } from "../hosts/types.js";
import type { Journal } from "./journal.js";

export function recordRequest(journal: Journal, request: ModelRequest): void {
  const { index, session, purpose, dialect, model, raw } = request;
  journal.record({
    kind: "request",
    index,
    session,
    purpose,
    dialect,
    model,
    url: request.url.startsWith("http://127.0.0.1:") ? undefined : request.url.replace(/\?.*/s, ""),
    text: layOut(request),
    raw: raw.toString(),
  });
}

export function recordCall(
  journal: Journal,
  session: string,
  { tool, input, output, status, exit, calls }: Call,
): void {
  const inner = calls?.map((call) => ({ tool: call.tool, status: call.status }));
  journal.record({ kind: "call", session, tool, input: JSON.stringify(input), output, status, exit, calls: inner });
}

/** One layout for every dialect, in which a request that extends the last one differs only at its end. */
function layOut({ tools, system, messages }: ModelRequest): string {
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
