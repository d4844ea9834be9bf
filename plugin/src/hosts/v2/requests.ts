import { reduceBlocks } from "../../context/blocks.js";
import { compactionText } from "../../context/compaction.js";
import type { Capability } from "../../context/guidance.js";
import { contextFor } from "../../context/request.js";
import type { Core } from "../../core.js";
import { operations } from "../../operations/inputs.js";
import type { Activation } from "./activation.js";
import { offers, type RequestEvent } from "./api.js";

export async function registerRequests(activation: Activation): Promise<void> {
  const { ctx, core, keep } = activation;
  if (!offers(ctx, "session.hook", "session.get")) return;
  await keep(ctx.session.hook("context", (request) => addContext(activation, request)));
  await keep(ctx.session.hook("compaction", (request) => addCompaction(activation, request)));
  core.features.context = "registered";
}

async function addContext({ ctx, core, breaks }: Activation, request: RequestEvent): Promise<void> {
  removeDirectTools(core, request);
  const { sessionID: session, agent, system } = request;
  const mode = async () => (await ctx.agent.get({ agentID: agent })).data.mode;
  const known = core.sessions.get(session);
  if (known) await breaks.awaitDue(known, request);
  const addition = await contextFor(core, { session, agent, mode, capability: capabilityOf(core, request) });
  const served = core.sessions.get(session);
  if (served) breaks.served(served, request);
  if (!addition) return;
  for (const [index, part] of system.entries()) {
    const text = addition.prime ? reduceBlocks(part.text, addition.prime) : part.text;
    if (text !== part.text) system[index] = { ...part, text };
  }
  system.push({ type: "text", text: addition.text });
}

// A message would do for a summary, but native compaction stores the messages that it is sent.
function addCompaction({ core, breaks }: Activation, request: RequestEvent): void {
  const session = core.sessions.get(request.sessionID);
  if (session) breaks.compacting(session);
  removeDirectTools(core, request);
  const text = compactionText(core, request.sessionID);
  if (text) request.system.push({ type: "text", text });
}

// With `execute` denied, 2.2 offers code-mode tools directly. The host refuses a call to a tool that was not offered.
function removeDirectTools(core: Core, { tools }: RequestEvent): void {
  if (!tools || core.features.typedOperations !== "registered") return;
  for (const operation of operations) delete tools[`beads_${operation}`];
}

// The operations share the shell's permission, so they are gone when it is.
function capabilityOf(core: Core, { tools }: RequestEvent): Capability {
  if (!tools) return "unknown";
  if (!("shell" in tools)) return "none";
  return "execute" in tools && core.features.typedOperations === "registered" ? "code-mode" : "shell";
}
