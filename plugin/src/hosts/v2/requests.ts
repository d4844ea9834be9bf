import { hasWorkspace } from "../../bd/workspace.js";
import { reduceBlocks } from "../../context/blocks.js";
import { compactionText } from "../../context/compaction.js";
import type { Capability } from "../../context/guidance.js";
import { contextFor } from "../../context/request.js";
import { insertUpdates } from "../../context/updates.js";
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

async function addContext({ ctx, core, compactions }: Activation, request: RequestEvent): Promise<void> {
  removeDirectTools(core, request);
  const { sessionID: session, agent, model, system, messages } = request;
  const mode = async () => (await ctx.agent.get({ agentID: agent })).data.mode;
  const known = core.sessions.get(session);
  if (known) await compactions.awaitEnd(known);
  const ids = messages.map(({ id }) => id);
  const capability = capabilityOf(core, request);
  const sent = await contextFor(core, { session, agent, model, mode, capability, messages: ids });
  if (!sent) return;
  for (const [index, part] of system.entries()) {
    const text = sent.told.prime ? reduceBlocks(part.text, sent.told.prime) : part.text;
    if (text !== part.text) system[index] = { ...part, text };
  }
  if (sent.system) system.push({ type: "text", text: sent.system });
  insertUpdates(messages, ids, sent.updates, (text) => ({ role: "user", content: [{ type: "text", text }] }));
}

// A message would do for a summary, but native compaction stores the messages that it is sent.
function addCompaction({ core, compactions }: Activation, request: RequestEvent): void {
  removeDirectTools(core, request);
  if (core.unloaded.aborted) return;
  const session = core.sessions.open(request.sessionID);
  compactions.begin(session);
  const text = compactionText(core, session.id);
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
  const typed = core.features.typedOperations === "registered" && hasWorkspace(core.directory);
  return typed && "execute" in tools ? "code-mode" : "shell";
}
